"""A project with a multi-release jar and two agents, and benchmarks that fail unless they get them."""

from tests.support import projects

ONCE = ("--forks", "1", "--warmup", "0", "--measure", "0.1")


def make(name, folder, versioned):
    """Commit a layout with those classes. `versioned` is the folder of its sources for JDK 9."""
    project = projects.make(name, folder)
    code, _, benchmarks = projects.PLACES[name]
    texts = {file.stem: file.read_text() for file in (projects.FOLDER / "shipped").iterdir()}
    files = {
        f"{code}/org/example/mix/Release.java": texts["Release"],
        f"{versioned}/org/example/mix/Release.java": texts["Release"].replace("false", "true"),
        f"{benchmarks}/org/example/mix/bench/Shipped.java": texts["Shipped"],
        "agent/src/main/java/org/example/mix/Agent.java": texts["Agent"],
        "probe/src/main/java/org/example/mix/Agent.java": texts["Agent"],
    }
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    project.commit("Ship a multi-release jar and two agents")
    return project


def scored(done):
    """Return the benchmarks that got a score."""
    return {name for name, case in done.cases.items() if case.get("score")}


def append(project, name, text):
    with (project.folder / name).open("a") as file:
        print(text, file=file)
