"""What differs between two builds. Module reuse, the selection of cases and explanations all ask here.

From the coarsest to the finest:

1. folders.py finds the files that differ between two folders.
2. file_changes.py finds the classes, resources and other files that differ between two builds, apart from what
   stamps.py knows as their own stamps. A run has one FileChanges for each two builds.
3. data_files.py tells which of those files a benchmark may read. documents.py defines what a document is.
4. code_changes.py finds the methods and declarations that differ, in the classes that bytecode.py reads with java/.
5. labels.py names those methods as people write them.

A new kind of difference goes into file_changes.py or code_changes.py. Whether a case reaches it is for jmh/reach/.
"""
