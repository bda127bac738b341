// A multi-release library that formats and measures whenever it compiles. scalafmt fails, for want of its settings.
ThisBuild / autoScalaLibrary := false
ThisBuild / scalafmtOnCompile := true

val premain = packageOptions += Package.ManifestAttributes("Premain-Class" -> "org.example.mix.Agent")
val measure = taskKey[Unit]("Runs the benchmarks")

lazy val agent = project.settings(premain, Compile / packageBin / artifactPath := baseDirectory.value / "out/agent.jar")
lazy val probe = project.settings(premain, assembly / assemblyOutputPath := baseDirectory.value / "out/probe.jar")
lazy val java9 = project

lazy val root = project
  .in(file("."))
  .enablePlugins(JmhPlugin)
  .settings(
    packageOptions += Package.ManifestAttributes("Multi-Release" -> "true"),
    Compile / packageBin / mappings += {
      val name = "org/example/mix/Release.class"
      (java9 / Compile / products).value.head / name -> s"META-INF/versions/9/$name"
    },
    Compile / compile := (Compile / compile).dependsOn(Compile / scalafmtCheck).value,
    measure := (Jmh / run).toTask(" -no-such-option").triggeredBy(Jmh / compile).value,
    Jmh / javaOptions ++= Seq("-Dmix.label=two words", "-javaagent:probe/out/probe.jar=build"),
    Jmh / envVars += "MIX_TEXT" -> "two\nlines"
  )
