package org.openjdk.jmh.runner;

import java.lang.reflect.Field;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.format.ResultFormatType;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.util.Utils;

/** One fork of one case under JMH's own host, which some of JMH's profilers need to wrap the fork's command. */
public final class BenchwhyPlain {
    private BenchwhyPlain() {
    }

    /**
     * Arguments, URL-encoded: the result file, the number of JVM flags and those flags, and then a benchmark, a mode,
     * NAME=VALUE..., "--" and JMH's options.
     */
    public static void main(String[] encoded) throws Exception {
        List<String> args = new ArrayList<>();
        for (String argument : encoded) {
            args.add(URLDecoder.decode(argument, "UTF-8"));
        }
        int at = 2 + Integer.parseInt(args.get(1));
        ChainedOptionsBuilder builder = new OptionsBuilder().jvm(Utils.getCurrentJvm()).forks(1).warmupForks(0)
                .shouldFailOnError(true).resultFormat(ResultFormatType.JSON).result(args.get(0))
                .jvmArgsPrepend().jvmArgs(args.subList(2, at).toArray(new String[0])).jvmArgsAppend()
                .include("^" + Pattern.quote(args.get(at)) + "$").mode(Mode.deepValueOf(args.get(at + 1)));
        for (at += 2; !args.get(at).equals("--"); at++) {
            String[] param = args.get(at).split("=", 2);
            builder.param(param[0], param[1]);
        }
        builder.parent(new CommandLineOptions(Arrays.copyOfRange(args.toArray(new String[0]), at + 1, args.size())));
        Runner runner = new Runner(builder.build());
        Field list = Runner.class.getDeclaredField("list");
        list.setAccessible(true);
        list.set(runner, BenchwhyCatalog.ownList());
        runner.run();
    }
}
