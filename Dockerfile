FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go run ./internal/dev/release && mkdir /release && tar -xzf dist/*.tar.gz --strip-components=1 -C /release
WORKDIR /image
RUN install -D /release/argfence usr/bin/argfence \
 && install -D -m 644 -t usr/share/doc/argfence /release/LICENSE /release/THIRD_PARTY_NOTICES.txt \
 && install -D -m 644 -t etc/ssl/certs /etc/ssl/certs/ca-certificates.crt \
 && echo 'argfence:x:65532:65532::/data:' >etc/passwd \
 && install -d -m 1777 tmp \
 && mkdir /data

FROM scratch
COPY --from=build /image /
COPY --from=build --chown=65532:65532 /data /data
USER 65532:65532
ENV PATH=/usr/bin ARGFENCE_STORE=/data/argfence.db
WORKDIR /data
VOLUME /data
EXPOSE 8787
HEALTHCHECK --interval=10s --timeout=5s CMD ["argfence", "health"]
ENTRYPOINT ["argfence"]
CMD ["serve", "--listen", "0.0.0.0:8787"]
