# From the root of a checkout:
#   docker build -f docker/Dockerfile -t tempograph .
#   docker build -f docker/Dockerfile -t tempograph:cuda --build-arg DEVICE=cuda .
ARG DEVICE=cpu

FROM eclipse-temurin:25-jdk-noble AS build-cpu
FROM eclipse-temurin:25-jre-noble AS run-cpu

FROM nvidia/cuda:13.0.0-devel-ubuntu24.04 AS build-cuda
COPY --from=build-cpu /opt/java/openjdk /opt/java/openjdk

# The kernels need only the host's driver. cuBLAS, from this base, speeds up large series fits.
FROM nvidia/cuda:13.0.0-runtime-ubuntu24.04 AS run-cuda
COPY --from=run-cpu /opt/java/openjdk /opt/java/openjdk

FROM build-${DEVICE} AS build
ENV JAVA_HOME=/opt/java/openjdk
WORKDIR /source
COPY . .
RUN ./mvnw -B -q -Dquick -Dno.spark -Dmaven.test.skip -Dmaven.javadoc.skip package \
    && mkdir /opt/tempograph \
    && tar -xf target/tempograph-*.tar.gz -C /opt/tempograph --strip-components 1

FROM run-${DEVICE}
ENV JAVA_HOME=/opt/java/openjdk XDG_CACHE_HOME=/var/cache PATH=/opt/tempograph/bin:$PATH
COPY --from=build /opt/tempograph /opt/tempograph
# The first start archives the classes, which every container then reads.
RUN tempograph --version \
    && useradd --uid 10001 --create-home tempograph \
    && install -d -o tempograph /data
USER 10001
WORKDIR /data
ENTRYPOINT ["tempograph"]
CMD ["--help"]
