package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.FieldVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

/** The jars are compiled against Boot 4. This finds uses of what Boot 3.5 lacks, also on paths that no test takes. */
class LinkageTest {
    private static final int ASM = SpringAsmInfo.ASM_VERSION;

    /** Reached only behind a condition on the class path. */
    private static final String GUARDED = "(org/springframework/boot/health|io/micrometer/tracing)/.*";

    private final Set<Member> used = new TreeSet<>((a, b) -> a.toString().compareTo(b.toString()));

    record Member(String owner, String name, String descriptor) {}

    @Test
    void everyMemberThatTheLibraryUsesExists() throws IOException {
        for (Resource file : new PathMatchingResourcePatternResolver().getResources("classpath*:dev/saga/**/*.class")) {
            read(file).accept(new Uses(), 0);
        }
        used.removeIf(member -> member.owner().matches("(java|dev/saga)/.*|\\[.*|" + GUARDED));

        assertThat(used).hasSizeGreaterThan(100);
        assertThat(used).filteredOn(member -> !exists(member.owner(), member)).isEmpty();
    }

    private static boolean exists(String type, Member member) {
        Resource file = new ClassPathResource(type + ".class");
        if (!file.exists()) {
            return false;
        }
        ClassReader reader = read(file);
        Declared declared = new Declared();
        reader.accept(declared, ClassReader.SKIP_CODE);
        if (declared.members.contains(member.name() + member.descriptor())) {
            return true;
        }
        return !member.name().equals("<init>")
                && Stream.concat(Stream.ofNullable(reader.getSuperName()), Stream.of(reader.getInterfaces()))
                        .anyMatch(parent -> exists(parent, member));
    }

    private static ClassReader read(Resource file) {
        try (InputStream in = file.getInputStream()) {
            return new ClassReader(in);
        } catch (IOException e) {
            throw new AssertionError(file.toString(), e);
        }
    }

    private static final class Declared extends ClassVisitor {
        final Set<String> members = new TreeSet<>();

        Declared() {
            super(ASM);
        }

        @Override
        public MethodVisitor visitMethod(int access, String name, String descriptor, String generic, String[] thrown) {
            members.add(name + descriptor);
            return null;
        }

        @Override
        public FieldVisitor visitField(int access, String name, String descriptor, String generic, Object value) {
            members.add(name + descriptor);
            return null;
        }
    }

    private final class Uses extends ClassVisitor {
        Uses() {
            super(ASM);
        }

        @Override
        public MethodVisitor visitMethod(int access, String method, String type, String generic, String[] thrown) {
            return new MethodVisitor(ASM) {
                @Override
                public void visitMethodInsn(int code, String owner, String name, String descriptor, boolean itf) {
                    used.add(new Member(owner, name, descriptor));
                }

                @Override
                public void visitFieldInsn(int code, String owner, String name, String descriptor) {
                    used.add(new Member(owner, name, descriptor));
                }

                @Override
                public void visitInvokeDynamicInsn(String name, String descriptor, Handle factory, Object... args) {
                    for (Object arg : args) {
                        if (arg instanceof Handle target) {
                            used.add(new Member(target.getOwner(), target.getName(), target.getDesc()));
                        }
                    }
                }
            };
        }
    }
}
