FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -tags goolm -trimpath -ldflags '-s -w' -o /roost .

# Alpine rather than scratch, so that the exec tool has a shell.
FROM alpine:3.22
RUN adduser -D -u 10001 roost && install -d -o roost -g roost -m 700 /data
COPY --from=build /roost /usr/local/bin/roost
USER 10001
# A published port does not reach the container's own loopback.
ENV ROOST_HOME=/data ROOST_LISTEN=0.0.0.0:18800
EXPOSE 18800
VOLUME /data
ENTRYPOINT ["roost"]
CMD ["run"]
