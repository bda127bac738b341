// A command that switches off the benchmarks and formatters which a build binds to compiling.
Global / commands += Command.command("benchwhySkip") { state =>
  val build = Project.extract(state)
  val formatters = Seq(
    "(scalafmt|javafmt|scalafix)(OnCompile|Only|(Sbt)?(Check)?(All)?)",
    "scalariform(Format|Autoformat)",
    "header(Create|Check)(All)?"
  )
  val keys = build.structure.settings.map(_.key.asInstanceOf[Def.ScopedKey[Any]]).distinct
  val skipped = keys.filter { scoped =>
    val isOfJmh = scoped.scope.config.toOption.exists(_.name == "jmh")
    val names = if (isOfJmh) formatters :+ "run(Main)?" else formatters
    names.exists(name => scoped.key.label.matches(name))
  }
  def nothing = sbt.std.TaskExtra.task[Any](null)
  def switchedOff(value: Any): Any = value match {
    case _: Boolean => false
    case _: Task[Any @unchecked] => nothing
    case input: InputTask[Any @unchecked] => input.mapTask(_ => nothing)
    case other => other
  }
  build.appendWithSession(skipped.map(scoped => Def.update(scoped)(switchedOff)), state)
}
