package dev.saga.internal.json;

import java.util.regex.Pattern;

/** Says which of the Jackson modules on the class path contexts are stored with, in Jackson 2 and 3. */
public final class ClassPathModules {

    private static final Pattern TEACHES_TYPES = Pattern.compile(".*\\.(datatype|kotlin|paramnames)\\..*");

    private ClassPathModules() {}

    /** Only datatype, Kotlin and parameter-name modules are taken. Others, such as JAXB's, would rename properties. */
    public static boolean isTaken(Class<?> module) {
        return TEACHES_TYPES.matcher(module.getName()).matches();
    }
}
