# JMH_PATH is a class path with JMH and its annotation processor.
set -e
mkdir -p out/classes out/lib
echo "$JMH_PATH" | tr : '\n' | while read -r jar; do cp "$jar" out/lib; done
javac -cp 'out/lib/*' -proc:none -d out/classes $(find code -name '*.java')
