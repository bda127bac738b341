package dev.benchwhy.maven;

import java.lang.reflect.Method;

/** Calls Maven's methods by name, so that the extension compiles with a JDK alone and runs in Maven 3 and 4. */
final class Reflection {
    private Reflection() {
    }

    static Object call(Object target, String name, Object... arguments) throws Exception {
        for (Method method : target.getClass().getMethods()) {
            if (method.getName().equals(name) && accepts(method.getParameterTypes(), arguments)) {
                method.setAccessible(true);
                return method.invoke(target, arguments);
            }
        }
        throw new NoSuchMethodException(target.getClass().getName() + "." + name);
    }

    private static boolean accepts(Class<?>[] types, Object[] arguments) {
        boolean accepts = types.length == arguments.length;
        for (int i = 0; accepts && i < types.length; i++) {
            accepts = arguments[i] == null || types[i].isInstance(arguments[i]);
        }
        return accepts;
    }
}
