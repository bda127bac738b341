<!-- Its jar is repackaged, so that no class path finds its classes. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.example.mix</groupId><artifactId>parent</artifactId><version>1-SNAPSHOT</version></parent>
  <artifactId>lib</artifactId>
  <build>
    <plugins>
      <plugin>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-maven-plugin</artifactId>
        <version>2.7.18</version>
        <configuration><mainClass>org.example.mix.Mixer</mainClass></configuration>
        <executions><execution><goals><goal>repackage</goal></goals></execution></executions>
      </plugin>
    </plugins>
  </build>
</project>
