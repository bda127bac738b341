package dev.benchwhy.maven;

import static dev.benchwhy.maven.Reflection.call;

import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.lang.reflect.Constructor;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.maven.eventspy.AbstractEventSpy;
import org.apache.maven.eventspy.EventSpy;

/**
 * A Maven extension that describes the reactor's modules, waits to be told what to leave out, and reports each
 * module's start and end. It decides nothing. channel.py is the other end, and describes the files that they exchange.
 */
public final class ReactorControl extends AbstractEventSpy {
    private static final long POLL_MILLIS = 20;

    private final Map<Integer, Set<String>> dependencies = new HashMap<>();
    private final List<Object> listing = new ArrayList<>();
    private final List<Object> waiting = new ArrayList<>();
    private Object container;
    private Path folder;
    private List<?> projects = Collections.emptyList();

    /** Keeps the container of Maven's components. A session of Maven 4 does not have it. */
    public void init(EventSpy.Context context) {
        container = context.getData().get("plexus");
    }

    @Override
    public synchronized void onEvent(Object event) throws Exception {
        if (!event.getClass().getSimpleName().equals("DefaultExecutionEvent")) {
            return;
        }
        String type = call(event, "getType").toString();
        if (type.equals("SessionStarted")) {
            start(call(event, "getSession"));
            return;
        }
        Object project = call(event, "getProject");
        int number = projects.indexOf(project);
        if (number < 0) {
            return;
        }
        if (type.equals("ProjectStarted")) {
            write("started-" + number, Collections.emptyList());
            // Maven plans a module's goals only after this event.
            if (waiting.contains(project)) {
                awaitOrders("orders-" + number, projects);
            }
        } else if (type.equals("MojoSucceeded")) {
            // Each goal sees only the scopes that it asked for.
            for (Object artifact : (Collection<?>) call(project, "getArtifacts")) {
                String name = call(artifact, "getArtifactId") + "\t" + call(artifact, "getScope");
                dependencies.get(number).add("dependency\t" + name + "\t" + call(artifact, "getFile"));
            }
        } else if (type.equals("ProjectSucceeded")) {
            List<String> lines = artifactsOf(project);
            lines.addAll(dependencies.get(number));
            write("ended-" + number, lines);
            if (listing.contains(project)) {
                write("classpath-" + number, dependencyFiles(call(event, "getSession"), project));
            }
        }
    }

    private void start(Object session) throws Exception {
        String name = System.getenv("BENCHWHY_MAVEN_CHANNEL");
        // A plugin may start another Maven, which inherits the variable.
        if (name == null || Files.exists(Paths.get(name, "modules"))) {
            return;
        }
        folder = Paths.get(name);
        List<?> reactor = new ArrayList<>((List<?>) call(session, "getProjects"));
        List<String> folders = new ArrayList<>();
        for (Object project : reactor) {
            dependencies.put(folders.size(), new TreeSet<>());
            write("model-" + folders.size(), Collections.singleton(xmlOf(call(project, "getModel"))));
            folders.add(call(project, "getBasedir").toString());
        }
        Map<?, ?> properties = new TreeMap<>((Map<?, ?>) call(session, "getUserProperties"));
        Object version = ((Map<?, ?>) call(session, "getSystemProperties")).get("maven.version");
        write("version", Collections.singleton(String.valueOf(version)));
        write("properties", Collections.singleton(properties.toString()));
        offerJdks(call(session, "getRequest"));
        write("modules", folders);
        awaitOrders("orders", reactor);
        projects = reactor;
    }

    /** Adds the JDKs in the file `jdks` to the toolchains, after the user's own. */
    @SuppressWarnings("unchecked")
    private void offerJdks(Object request) throws Exception {
        ClassLoader maven = request.getClass().getClassLoader();
        Map<String, List<Object>> toolchains = new HashMap<>((Map<String, List<Object>>) call(request, "getToolchains"));
        List<Object> jdks = new ArrayList<>(toolchains.getOrDefault("jdk", Collections.emptyList()));
        for (String line : Files.readAllLines(folder.resolve("jdks"), StandardCharsets.UTF_8)) {
            String[] fields = line.split("\t", 2);
            Constructor<?> element = maven.loadClass("org.codehaus.plexus.util.xml.Xpp3Dom").getConstructor(String.class);
            Object home = element.newInstance("jdkHome");
            call(home, "setValue", fields[1]);
            Object configuration = element.newInstance("configuration");
            call(configuration, "addChild", home);
            Object jdk = maven.loadClass("org.apache.maven.toolchain.model.ToolchainModel").getConstructor().newInstance();
            call(jdk, "setType", "jdk");
            call(jdk, "addProvide", "version", fields[0]);
            call(jdk, "setConfiguration", configuration);
            jdks.add(jdk);
        }
        toolchains.put("jdk", jdks);
        call(request, "setToolchains", toolchains);
    }

    private void awaitOrders(String name, List<?> reactor) throws Exception {
        while (!Files.exists(folder.resolve(name))) {
            Thread.sleep(POLL_MILLIS);
        }
        for (String line : Files.readAllLines(folder.resolve(name), StandardCharsets.UTF_8)) {
            String[] fields = line.split("\t", -1);
            obey(reactor.get(Integer.parseInt(fields[0])), fields);
        }
    }

    private static String xmlOf(Object model) throws Exception {
        Class<?> writer = model.getClass().getClassLoader().loadClass("org.apache.maven.model.io.xpp3.MavenXpp3Writer");
        StringWriter text = new StringWriter();
        call(writer.getConstructor().newInstance(), "write", text, model);
        return text.toString();
    }

    /** Resolves the dependencies of every scope. No plugin does so, since a POM's configuration would steer it. */
    private List<String> dependencyFiles(Object session, Object project) throws Exception {
        String name = "org.apache.maven.project.DefaultDependencyResolutionRequest";
        Object request = project.getClass().getClassLoader().loadClass(name).getConstructor().newInstance();
        call(request, "setMavenProject", project);
        call(request, "setRepositorySession", call(session, "getRepositorySession"));
        Object resolver = call(container, "lookup", "org.apache.maven.project.ProjectDependenciesResolver");
        List<String> files = new ArrayList<>();
        for (Object dependency : (List<?>) call(call(resolver, "resolve", request), "getDependencies")) {
            files.add(call(call(dependency, "getArtifact"), "getFile").toString());
        }
        return files;
    }

    private void obey(Object project, String[] fields) throws Exception {
        if (fields[1].equals("classpath")) {
            listing.add(project);
            return;
        }
        if (fields[1].equals("wait")) {
            waiting.add(project);
            return;
        }
        if (fields[1].equals("drop")) {
            dropGoals(project, Arrays.asList(fields).subList(2, fields.length));
            return;
        }
        File file = new File(fields[4]);
        if (fields[1].equals("pom")) {
            call(project, "setPomFile", file);
        } else if (fields[1].equals("main")) {
            call(call(project, "getArtifact"), "setFile", file);
        } else {
            Object helper = call(container, "lookup", "org.apache.maven.project.MavenProjectHelper");
            call(helper, "attachArtifact", project, fields[2], fields[3].isEmpty() ? null : fields[3], file);
        }
    }

    /** Takes goals, each written as plugin:goal, and executions, as plugin@id, out of a module's lifecycle. */
    private static void dropGoals(Object project, List<String> dropped) throws Exception {
        for (Object plugin : (List<?>) call(project, "getBuildPlugins")) {
            String name = (String) call(plugin, "getArtifactId");
            for (Object execution : (List<?>) call(plugin, "getExecutions")) {
                List<?> goals = new ArrayList<>((List<?>) call(execution, "getGoals"));
                boolean isDropped = dropped.contains(name + "@" + call(execution, "getId"));
                if (goals.removeIf(goal -> isDropped || dropped.contains(name + ":" + goal))) {
                    call(execution, "setGoals", goals);
                }
            }
        }
    }

    private static List<String> artifactsOf(Object project) throws Exception {
        List<String> lines = new ArrayList<>();
        lines.add("pom\t\t\t" + call(project, "getFile"));
        addArtifact(lines, "main", call(project, "getArtifact"));
        for (Object attached : (List<?>) call(project, "getAttachedArtifacts")) {
            addArtifact(lines, "attached", attached);
        }
        return lines;
    }

    private static void addArtifact(List<String> lines, String role, Object artifact) throws Exception {
        Object file = call(artifact, "getFile");
        Object classifier = call(artifact, "getClassifier");
        if (file != null) {
            String type = (String) call(artifact, "getType");
            lines.add(String.join("\t", role, type, classifier == null ? "" : (String) classifier, file.toString()));
        }
    }

    private void write(String name, Collection<String> lines) throws IOException {
        Path unfinished = Files.write(folder.resolve("unfinished"), lines, StandardCharsets.UTF_8);
        Files.move(unfinished, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    }
}
