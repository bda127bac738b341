"""What benchwhy knows about sbt besides running it, and the commands that it adds to a build.

The commands keep to what sbt 1.4 and sbt 2 share.
"""
