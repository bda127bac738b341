ThisBuild / scalaVersion := "2.13.18"

lazy val core = project

lazy val bench = project
  .dependsOn(core)
  .enablePlugins(JmhPlugin)
  .settings(javaOptions += "-Xmx512m")
