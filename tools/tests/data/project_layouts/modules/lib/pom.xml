<project>
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.example.mix</groupId><artifactId>parent</artifactId><version>1-SNAPSHOT</version></parent>
  <artifactId>lib</artifactId>
</project>
