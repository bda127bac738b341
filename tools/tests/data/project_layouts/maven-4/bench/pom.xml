<!-- A separate project, with a profile that the library does not have. -->
<project xmlns="http://maven.apache.org/POM/4.1.0" root="true">
  <modelVersion>4.1.0</modelVersion>
  <groupId>org.example.mix</groupId>
  <artifactId>bench</artifactId>
  <version>7-SNAPSHOT</version>
  <packaging>pom</packaging>
  <properties><maven.compiler.release>17</maven.compiler.release></properties>
  <subprojects><subproject>jmh</subproject></subprojects>
</project>
