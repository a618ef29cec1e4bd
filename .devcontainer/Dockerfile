# For x86-64 and Arm, with no GPU. The launcher installs the toolchain from conda-forge when the
# container is created.
FROM condaforge/miniforge3

RUN apt-get update && apt-get install -y --no-install-recommends clangd
# Ubuntu's image may already have given the first user id away.
RUN userdel --remove ubuntu; useradd --create-home --uid 1000 --shell /bin/bash student
