// A command that builds each project that holds a module's benchmarks. Its files are in the folder that
// BENCHWHY_EXCHANGE names. Each line of `modules` has a module's name, its folder and its files, and `jars` has the
// jars that those name. `versions` gets those of all dependencies, and `output-*` a project's kinds and values.
Global / commands += Command.command("benchwhyClasspath") { state =>
  val exchange = file(sys.env("BENCHWHY_EXCHANGE"))
  val build = Project.extract(state)
  val refs = build.structure.allProjectRefs
  val jmh = ConfigKey("jmh")
  val converter = build.get(ThisBuild / fileConverter)

  def result[T](key: TaskKey[T]): T = build.runTask(key, state)._2
  def path(entry: Any): String = entry match {
    case virtual: xsbti.VirtualFileRef => converter.toPath(virtual).toString
    case other => other.toString
  }
  def isIn(folder: File, name: String) = file(name).getCanonicalFile.toPath.startsWith(folder.getCanonicalFile.toPath)
  def ofPlugin(label: String) =
    build.structure.index.keyMap.get(label).map(key => TaskKey(key.asInstanceOf[AttributeKey[Task[Any]]]))

  def holds(ref: ProjectRef, config: Configuration, module: Seq[String]) = {
    val folders = build.getOpt(ref / config / unmanagedSourceDirectories).getOrElse(Nil)
    module.drop(2).exists(name => folders.exists(isIn(_, name)))
  }
  // Returns the projects with a module's benchmarks, each with the configuration whose class path runs them.
  def homesOf(module: Seq[String]): Seq[(ProjectRef, ConfigKey)] = {
    val withPlugin = build.structure.allProjectPairs.collect {
      case (project, ref) if project.configurations.exists(_.name == "jmh") => (project.base, ref)
    }
    val homes = withPlugin.filter { case (base, ref) =>
      if (module.size == 2) isIn(base, module(1)) && isIn(file(module(1)), base.getPath)
      else Seq(Compile, Test).exists(holds(ref, _, module))
    }
    def usesJmh(ref: ProjectRef) = result(ref / allDependencies).exists(_.organization == "org.openjdk.jmh")
    def withoutPlugin = for {
      ref <- refs
      config <- Seq(Test, Compile).find(holds(ref, _, module)).toSeq if usesJmh(ref)
    } yield (ref, ConfigKey(config.name))
    if (homes.nonEmpty) homes.map(home => (home._2, jmh)) else withoutPlugin
  }

  def isMultiRelease(ref: ProjectRef) = {
    val options = result(ref / Compile / packageBin / packageOptions).mkString
    options.contains("Multi-Release") || options.contains("JarManifest")
  }
  def isRepackaged(ref: ProjectRef) = build.structure.settings.exists { setting =>
    val isJar = setting.key.key.label == "packageBin" && setting.key.scope.project.toOption.contains(ref)
    isJar && setting.dependencies.exists(_.key.label == "assembly")
  }
  // Puts a project's jar ahead of its folder of classes, if the jar has other classes.
  def withShippedJars(home: ProjectRef, entries: Seq[String]) = refs.foldLeft(entries) { (found, ref) =>
    val classes = build.getOpt(ref / Compile / classDirectory).map(path)
    // With exportJars, the plugin's jar has a copy of the project's own classes.
    val place = if (ref == home) 0 else found.indexWhere(entry => classes.contains(entry))
    val differs = place >= 0 && (isMultiRelease(ref) || ref != home && isRepackaged(ref))
    if (differs) found.patch(place, Seq(path(result(ref / Compile / packageBin))), 0).distinct else found
  }
  // Makes the jars that some texts name, as -javaagent does.
  def packageNamed(texts: Seq[String]): Unit = {
    def isNamed(jar: Any) = texts.exists(_.contains(file(path(jar)).getName))
    for (ref <- refs if texts.exists(_.contains(".jar"))) {
      if (build.getOpt(ref / Compile / packageBin / artifactPath).exists(isNamed)) result(ref / Compile / packageBin)
      for (assembly <- ofPlugin("assembly"); target <- ofPlugin("assemblyOutputPath")) {
        val jar = ref / assembly / target
        if (build.getOpt(jar).nonEmpty && isNamed(result(jar))) result(ref / assembly)
      }
    }
  }

  val dependencies = refs.flatMap(ref => result(ref / allDependencies) ++ build.get(ref / dependencyOverrides))
  IO.writeLines(exchange / "versions", dependencies.map(_.revision))
  val modules = IO.readLines(exchange / "modules").map(_.split("\t").toSeq)
  for (module <- modules; (ref, config) <- homesOf(module)) {
    result(ref / config / compile)
    val entries = result(ref / config / fullClasspath).map(entry => path(entry.data))
    val flags = result(ref / config / run / javaOptions)
    packageNamed(flags ++ IO.readLines(exchange / "jars"))
    val values = Seq(
      "module" -> Seq(module.head),
      "workdir" -> Seq(build.get(ref / config / run / baseDirectory).getPath),
      "flag" -> flags,
      "variable" -> result(ref / config / run / envVars).toSeq.map(variable => variable._1 + "=" + variable._2),
      "classpath" -> withShippedJars(ref, entries),
      "own" -> result(ref / config / exportedProducts).map(entry => path(entry.data))
    )
    val records = for ((kind, ofKind) <- values; value <- ofKind) yield kind + "\t" + value
    IO.write(exchange / ("output-" + ref.project), records.mkString(0.toChar.toString))
  }
  state
}
