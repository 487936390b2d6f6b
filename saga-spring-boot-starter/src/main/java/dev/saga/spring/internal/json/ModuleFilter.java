package dev.saga.spring.internal.json;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Lets a Jackson module teach the mapper the application's types, but not change how names, nulls and the JDK's types
 * are written. A date format made for an API drops seconds or zones, and changes with the API; a stored context must do
 * neither. Proxies, because Jackson 2 and 3 have the same interfaces in different packages.
 */
public final class ModuleFilter {
    public static final List<String> PROXIED = List.of(
            "tools.jackson.databind.JacksonModule$SetupContext",
            "tools.jackson.databind.ser.Serializers",
            "tools.jackson.databind.deser.Deserializers",
            "tools.jackson.databind.deser.KeyDeserializers",
            "com.fasterxml.jackson.databind.Module$SetupContext",
            "com.fasterxml.jackson.databind.ser.Serializers",
            "com.fasterxml.jackson.databind.deser.Deserializers",
            "com.fasterxml.jackson.databind.deser.KeyDeserializers");

    private static final Set<String> IGNORED = Set.of(
            "setNamingStrategy",
            "overrideDefaultNullKeySerializer",
            "overrideDefaultNullValueSerializer",
            "addHandler",
            "addDeserializationProblemHandler");
    private static final Set<String> BY_TYPE =
            Set.of("addSerializers", "addKeySerializers", "addDeserializers", "addKeyDeserializers");
    private final Function<Object, @Nullable Class<?>> rawClass;

    /** Takes what turns Jackson's {@code JavaType} into a class, and anything else into null. */
    ModuleFilter(Function<Object, @Nullable Class<?>> rawClass) {
        this.rawClass = rawClass;
    }

    <T> T guard(Class<T> type, T setupContext) {
        return proxy(type, (proxy, method, arguments) -> {
            if (BY_TYPE.contains(method.getName())) {
                arguments[0] = sparingJdkTypes(method.getParameterTypes()[0], arguments[0]);
            }
            Object result = IGNORED.contains(method.getName()) ? null : call(method, setupContext, arguments);
            return method.getReturnType() == type ? proxy : result;
        });
    }

    private Object sparingJdkTypes(Class<?> type, Object finder) {
        return proxy(
                type,
                (proxy, method, arguments) -> method.getName().startsWith("find") && isForJdkType(arguments)
                        ? null
                        : call(method, finder, arguments));
    }

    private boolean isForJdkType(@Nullable Object @Nullable [] arguments) {
        for (Object argument : ObjectUtils.toObjectArray(arguments)) {
            Class<?> type =
                    argument == null ? null : argument instanceof Class<?> plain ? plain : rawClass.apply(argument);
            if (type != null) {
                return type.getPackageName().startsWith("java.");
            }
        }
        return false;
    }

    private static @Nullable Object call(Method method, Object target, @Nullable Object @Nullable [] arguments) {
        return ReflectionUtils.invokeMethod(method, target, ObjectUtils.toObjectArray(arguments));
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
