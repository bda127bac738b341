<project xmlns="http://maven.apache.org/POM/4.1.0">
  <modelVersion>4.1.0</modelVersion>
  <parent/>
  <artifactId>jmh</artifactId>
  <dependencies>
    <dependency><groupId>org.example.mix</groupId><artifactId>core</artifactId><version>${project.version}</version></dependency>
  </dependencies>
  <profiles>
    <profile>
      <id>jmh</id>
      <dependencies>
        <dependency><groupId>org.openjdk.jmh</groupId><artifactId>jmh-generator-annprocess</artifactId><version>1.37</version></dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
