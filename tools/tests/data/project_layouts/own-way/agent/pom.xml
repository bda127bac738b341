<!-- Only a JVM flag names this module. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.example.mix</groupId><artifactId>parent</artifactId><version>1-SNAPSHOT</version></parent>
  <artifactId>agent</artifactId>
  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.4.2</version>
        <configuration>
          <archive><manifestEntries><Premain-Class>org.example.agent.Agent</Premain-Class></manifestEntries></archive>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
