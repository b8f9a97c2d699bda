"""Compile the Cython modules, and on x86-64 further builds of those that use vectors."""

import os
import platform
import shutil
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# Without fused multiply-add, every build rounds alike. Without errno, sqrt is one instruction.
FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-Wno-psabi", "-Wno-attributes"]
EXTRA_FLAGS = os.environ.get("VWLITE_EXTRA_FLAGS", "").split()  # such as sanitizers
FLAGS += EXTRA_FLAGS
AVX2_FLAGS = ["-mavx2", "-mbmi", "-mbmi2", "-mpopcnt", "-mprfchw"]
AVX512_FLAGS = [f"-mavx512{part}" for part in ("f", "bw", "dq", "vl", "vbmi", "vbmi2")]
VECTOR_BUILDS = {  # the flags of each, and the headers whose users gain by it
    "avx2": (AVX2_FLAGS, {"lanes.h", "text_lanes.h"}),
    "avx512": (AVX2_FLAGS + AVX512_FLAGS, {"text_lanes.h"}),
}
DIRECTIVES = {"language_level": 3, "cdivision": True, "binding": False, "auto_pickle": False}
DIRECTIVES |= {"infer_types": True}  # an undeclared local takes the C type of what it is given
DIRECTIVES |= {"embedsignature": True, "embedsignature.format": "clinic"}  # for mypy.stubtest


def portable_builds():
    modules = Extension(
        "*",
        ["vwlite/**/*.pyx"],
        include_dirs=["vwlite/core"],
        libraries=["m"],  # unlinked, glibc gives a slower, older expf
        extra_compile_args=FLAGS,
        extra_link_args=EXTRA_FLAGS,
    )
    return cythonize(
        [modules],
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
        extra_link_args=EXTRA_FLAGS,
    )


def vector_builds(extensions):
    return [
        vector_build(extension, name, flags)
        for name, (flags, headers) in VECTOR_BUILDS.items()
        for extension in extensions
        if any(Path(header).name in headers for header in extension.depends)
    ]


class BuildExtensions(build_ext):
    def finalize_options(self):
        super().finalize_options()
        self.parallel = self.parallel or os.cpu_count()

    def copy_file(self, source, target, *args, **kwargs):
        self.mkpath(os.path.dirname(target))  # a checkout has no folders for vector builds
        Path(target).unlink(missing_ok=True)  # a running process may have the old file mapped
        return super().copy_file(source, target, *args, **kwargs)


if __name__ == "__main__":  # Cython's worker processes may import this file
    extensions = portable_builds()
    if platform.machine() == "x86_64":
        extensions += vector_builds(extensions)
    setup(ext_modules=extensions, cmdclass={"build_ext": BuildExtensions})
