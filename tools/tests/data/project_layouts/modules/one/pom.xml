<project>
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.example.mix</groupId><artifactId>parent</artifactId><version>1-SNAPSHOT</version></parent>
  <artifactId>one</artifactId>
  <dependencies>
    <!-- No such release exists. -->
    <dependency><groupId>org.example.mix</groupId><artifactId>lib</artifactId><version>0.9</version></dependency>
  </dependencies>
</project>
