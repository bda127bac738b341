package dev.benchwhy.maven;

import static dev.benchwhy.maven.Reflection.call;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.maven.eventspy.AbstractEventSpy;

/**
 * A Maven extension that copies a file from the user's repository into the build's own, just before Maven looks for it.
 * local_repository.py is the other end.
 */
public final class CopyOnRead extends AbstractEventSpy {
    private final Set<Path> seen = new HashSet<>();
    private Path repository;
    private Path usersRepository;
    private Set<String> projectArtifacts;

    @Override
    public synchronized void onEvent(Object event) throws Exception {
        if (!event.getClass().getName().equals("org.eclipse.aether.RepositoryEvent")) {
            return;
        }
        Object manager = call(call(event, "getSession"), "getLocalRepositoryManager");
        if (!readSettings(((File) call(call(manager, "getRepository"), "getBasedir")).toPath())) {
            return;
        }
        String type = call(event, "getType").toString();
        if (type.equals("ARTIFACT_RESOLVING")) {
            beforeArtifact(event, manager);
        } else if (type.equals("METADATA_RESOLVING")) {
            beforeMetadata(event, manager);
        } else if (type.equals("ARTIFACT_RESOLVED") && call(event, "getFile") != null) {
            // A dependency with the scope `system` can lie anywhere.
            Path file = ((File) call(event, "getFile")).toPath();
            if (!file.startsWith(repository.getParent()) && seen.add(file)) {
                log("read", file);
            }
        }
    }

    /** Tells whether a repository is a build's own. A plugin may start a session with another. */
    private boolean readSettings(Path basedir) throws IOException {
        Path settings = basedir.resolve(".benchwhy-settings");
        if (repository == null && Files.exists(settings)) {
            List<String> lines = Files.readAllLines(settings, StandardCharsets.UTF_8);
            repository = basedir;
            usersRepository = Paths.get(lines.get(0));
            projectArtifacts = new HashSet<>(lines.subList(1, lines.size()));
        }
        return basedir.equals(repository);
    }

    /** Copies an artifact. The manager gives its paths, which in a split repository depend on its origin. */
    private void beforeArtifact(Object event, Object manager) throws Exception {
        Object artifact = call(event, "getArtifact");
        if (isProjectArtifact(artifact)) {
            return;
        }
        List<Object> paths = new ArrayList<>();
        paths.add(call(manager, "getPathForLocalArtifact", artifact));
        Object request = call(call(event, "getTrace"), "getData");
        for (Object remote : (List<?>) call(request, "getRepositories")) {
            paths.add(call(manager, "getPathForRemoteArtifact", artifact, remote, call(request, "getRequestContext")));
        }
        for (Object path : paths) {
            copyWithCompanions(Paths.get((String) path), (Boolean) call(artifact, "isSnapshot"));
        }
    }

    private void beforeMetadata(Object event, Object manager) throws Exception {
        Object metadata = call(event, "getMetadata");
        Object remote = call(event, "getRepository");
        if (isProjectArtifact(metadata)) {
            return;
        }
        if (!remote.getClass().getSimpleName().equals("RemoteRepository")) {
            copyWithCompanions(Paths.get((String) call(manager, "getPathForLocalMetadata", metadata)), false);
            return;
        }
        Path path = Paths.get((String) call(manager, "getPathForRemoteMetadata", metadata, remote, ""));
        copyWithCompanions(path, false);
        // A group's metadata only maps the prefixes of plugins to their names.
        if (!call(metadata, "getArtifactId").equals("")) {
            log("remote", repository.resolve(path));
        }
    }

    private boolean isProjectArtifact(Object coordinates) throws Exception {
        return projectArtifacts.contains(call(coordinates, "getGroupId") + ":" + call(coordinates, "getArtifactId"));
    }

    /** Copies a file, its checksums and Maven's notes. A snapshot's file has a name that is not known yet. */
    private void copyWithCompanions(Path path, boolean wholeFolder) throws IOException {
        Path wanted = usersRepository.resolve(path);
        if (!seen.add(wanted)) {
            return;
        }
        if (!Files.exists(repository.resolve(path))) {
            log("read", wanted);
        }
        File[] files = wanted.toFile().getParentFile().listFiles(File::isFile);
        for (File file : files == null ? new File[0] : files) {
            String name = file.getName();
            boolean isNote = name.equals("_remote.repositories") || name.equals("resolver-status.properties");
            Path copy = repository.resolve(path).resolveSibling(name);
            if ((wholeFolder || isNote || name.startsWith(path.getFileName().toString())) && !Files.exists(copy)) {
                if (name.endsWith(".jar") || name.endsWith(".pom") || name.endsWith(".xml")) {
                    log("read", file.toPath());
                }
                copy(file.toPath(), copy);
            }
        }
    }

    /** Copies a file with its time, by which Maven tells whether it is up to date. */
    private static void copy(Path file, Path target) throws IOException {
        Path unfinished = target.resolveSibling(target.getFileName() + ".unfinished");
        Files.createDirectories(target.getParent());
        Files.copy(file, unfinished, StandardCopyOption.REPLACE_EXISTING);
        unfinished.toFile().setWritable(true);
        Files.setLastModifiedTime(unfinished, Files.getLastModifiedTime(file));
        Files.move(unfinished, target, StandardCopyOption.ATOMIC_MOVE);
    }

    private void log(String kind, Path path) throws IOException {
        File file = path.toFile();
        String state = file.isFile() ? file.length() + "@" + Files.getLastModifiedTime(path).toMillis() : "";
        byte[] line = (kind + "\t" + state + "\t" + path + "\n").getBytes(StandardCharsets.UTF_8);
        Files.write(repository.resolve(".benchwhy-log"), line, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }
}
