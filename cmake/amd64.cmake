# Toolchain file for the x86-64 packages: Debian's own compiler, since a newer one's programs would
# need a newer libstdc++ than the package can depend on.
set(triplet x86_64-linux-gnu)
set(CMAKE_C_COMPILER ${triplet}-gcc)
set(CMAKE_CXX_COMPILER ${triplet}-g++)
