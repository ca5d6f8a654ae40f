# One image per deployable. From the top of the checkout:
#   docker build -f deploy/Dockerfile --build-arg BINARY=collector -t collector .
FROM --platform=$BUILDPLATFORM golang:1.26.8 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG BINARY
ARG VERSION
ARG TARGETOS
ARG TARGETARCH
RUN test -f "./$BINARY/main.go" || { echo "BINARY must name a deployable, as in --build-arg BINARY=collector" >&2; exit 1; }
RUN --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
    -ldflags "-s -w -X github.com/fleetview-dev/fleetview/internal/service.version=$VERSION" -o /fleetview "./$BINARY"

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /fleetview /fleetview
# A number, so that Kubernetes can verify runAsNonRoot.
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["/fleetview"]
