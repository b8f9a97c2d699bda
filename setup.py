"""Compile the Cython modules, and on x86-64 a second, AVX2 build of those that use vectors."""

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
AVX2_FLAGS = ["-mavx2", "-mbmi", "-mbmi2", "-mpopcnt"]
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


def avx2_build(portable):
    """The same C file, placed where `vwlite.core.simd` looks for it."""
    package, _, module = portable.name.rpartition(".")
    source = Path(portable.sources[0])
    twin = shutil.copy2(source, source.with_suffix(".avx2.c"))  # gives it an object file of its own
    return Extension(
        f"{package}.avx2.{module}",
        [str(twin)],
        include_dirs=portable.include_dirs,
        libraries=portable.libraries,
        depends=portable.depends,
        extra_compile_args=FLAGS + AVX2_FLAGS,
        extra_link_args=EXTRA_FLAGS,
    )


def uses_vectors(extension):
    return any(Path(header).name == "lanes.h" for header in extension.depends)


class BuildExtensions(build_ext):
    def finalize_options(self):
        super().finalize_options()
        self.parallel = self.parallel or os.cpu_count()

    def copy_file(self, source, target, *args, **kwargs):
        self.mkpath(os.path.dirname(target))  # a checkout has no avx2 folders
        Path(target).unlink(missing_ok=True)  # a running process may have the old file mapped
        return super().copy_file(source, target, *args, **kwargs)


if __name__ == "__main__":  # Cython's worker processes may import this file
    extensions = portable_builds()
    if platform.machine() == "x86_64":
        extensions += [avx2_build(extension) for extension in extensions if uses_vectors(extension)]
    setup(ext_modules=extensions, cmdclass={"build_ext": BuildExtensions})
