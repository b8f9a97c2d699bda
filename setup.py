"""Compile the Cython modules, and for x86-64 further builds of those that use vectors."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# Without fused multiply-add, every build rounds alike. Without errno, sqrt is one instruction.
FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-fsigned-char"]
FLAGS += ["-Wno-psabi", "-Wno-attributes"]
EXTRA_FLAGS = os.environ.get("VWLITE_EXTRA_FLAGS", "").split()  # such as sanitizers
FLAGS += EXTRA_FLAGS
# With half as many segments to map, a module loads sooner, and a run loads over thirty.
LINK_FLAGS = ["-Wl,-z,noseparate-code"] * (sys.platform == "linux") + EXTRA_FLAGS
AVX2_FLAGS = ["-mavx2", "-mbmi", "-mbmi2", "-mpopcnt", "-mprfchw"]
AVX512_FLAGS = [f"-mavx512{part}" for part in ("f", "bw", "dq", "vl", "vbmi", "vbmi2")]
VECTOR_BUILDS = {  # the flags of each, and the headers whose users gain by it
    "avx2": (AVX2_FLAGS, {"lanes.h", "wide_lanes.h"}),
    "avx512": (AVX2_FLAGS + AVX512_FLAGS, {"wide_lanes.h"}),
}
INNER_HEADERS = ("float_lanes", "halves", "neon")  # which only other headers name
SHARED = "vwlite.core._cython"  # Cython's own support code, which is then compiled only once
DIRECTIVES = {"language_level": 3, "cdivision": True, "binding": False, "auto_pickle": False}
DIRECTIVES |= {"infer_types": True}  # an undeclared local takes the C type of what it is given
DIRECTIVES |= {"optimize.unpack_method_calls": False}  # much code to compile, for little
DIRECTIVES |= {"embedsignature": True, "embedsignature.format": "clinic"}  # for mypy.stubtest


def portable_builds():
    modules = Extension(
        "*",
        ["vwlite/**/*.pyx"],
        include_dirs=["vwlite/core"],
        depends=[f"vwlite/core/{name}.h" for name in INNER_HEADERS],
        libraries=["m"],  # unlinked, glibc gives a slower, older expf
        extra_compile_args=FLAGS,
        extra_link_args=LINK_FLAGS,
    )
    shared = Extension(SHARED, [], extra_compile_args=FLAGS, extra_link_args=LINK_FLAGS)
    return cythonize(
        [modules, shared],
        shared_utility_qualified_name=SHARED,
        build_dir="build/cython",
        include_path=[".", "vwlite/core"],
        compiler_directives=DIRECTIVES,
        nthreads=os.cpu_count(),
        quiet=True,
    )


def vector_build(portable, name, flags):
    """The same C file, placed where `vwlite.core.simd` looks for it."""
    package, _, module = portable.name.rpartition(".")
    source = Path(portable.sources[0])
    twin = shutil.copy2(source, source.with_suffix(f".{name}.c"))  # for an object file of its own
    return Extension(
        f"{package}.{name}.{module}",
        [str(twin)],
        include_dirs=portable.include_dirs,
        libraries=portable.libraries,
        depends=portable.depends,
        extra_compile_args=FLAGS + flags,
        extra_link_args=LINK_FLAGS,
    )


def architectures():
    """Those that are built for. On macOS they may be two, or not this machine's."""
    platform = sysconfig.get_platform()
    if platform.startswith("macosx") and os.environ.get("ARCHFLAGS"):
        return set(os.environ["ARCHFLAGS"].split()) - {"-arch"}
    name = platform.rpartition("-")[2]
    return {"x86_64", "arm64"} if name == "universal2" else {name}


def x86_flags(flags):
    """Keep some flags from the ARM half of a universal build, which is then never loaded."""
    if architectures() == {"x86_64"}:
        return flags
    return [word for flag in flags for word in ("-Xarch_x86_64", flag)]


def builds_of(portable):
    """Each build of a module, the widest last. VWLITE_ONLY_BUILD keeps just the one that a
    processor of that kind would load."""
    builds, only = [portable], os.environ.get("VWLITE_ONLY_BUILD")
    for name, (flags, headers) in VECTOR_BUILDS.items() if "x86_64" in architectures() else ():
        if any(Path(header).name in headers for header in portable.depends):
            builds.append(vector_build(portable, name, x86_flags(flags)))
        if name == only:
            return builds[-1:]
    return builds


class BuildExtensions(build_ext):
    def finalize_options(self):
        super().finalize_options()
        self.parallel = self.parallel or os.cpu_count()

    def copy_file(self, source, target, *args, **kwargs):
        self.mkpath(os.path.dirname(target))  # a checkout has no folders for vector builds
        Path(target).unlink(missing_ok=True)  # a running process may have the old file mapped
        return super().copy_file(source, target, *args, **kwargs)


if __name__ == "__main__":  # Cython's worker processes may import this file
    extensions = [build for module in portable_builds() for build in builds_of(module)]
    extensions.sort(key=lambda each: -os.path.getsize(each.sources[0]))  # so that all end together
    setup(ext_modules=extensions, cmdclass={"build_ext": BuildExtensions})
