# From the top of the repository:
#
#   docker build -f examples/deploy/Dockerfile -t sudokud .
#   docker run --rm --stop-timeout 15 -p 127.0.0.1:50051:50051 -p 127.0.0.1:9464:9464 sudokud

FROM rust:1-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --bin sudokud

FROM debian:bookworm-slim
COPY --from=build /source/target/release/sudokud /usr/local/bin/
# A published port does not reach the container's loopback. Add TLS or a token before you publish
# these beyond the host's.
ENV SUDOKUD_LISTEN=0.0.0.0:50051 SUDOKUD_METRICS_LISTEN=0.0.0.0:9464 SUDOKUD_LOG_FORMAT=json
EXPOSE 50051 9464
USER 65534:65534
ENTRYPOINT ["sudokud"]
CMD ["serve"]
