// Command bare-handler answers every request with one file of gzipped JSON. It is
// the least that net/http can do, and the public API is measured beside it.
package main

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strconv"
)

func main() {
	logger := slog.New(slog.NewJSONHandler(os.Stderr, nil))
	logger.Error("stopped", "error", serve(logger))
	os.Exit(1)
}

func serve(logger *slog.Logger) error {
	if len(os.Args) != 2 {
		return errors.New("usage: bare-handler FILE")
	}
	body, err := os.ReadFile(os.Args[1])
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	logger.Info("listening", "addr", listener.Addr().String()) // the line that process.StartService waits for
	length := strconv.Itoa(len(body))
	return http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Encoding", "gzip")
		w.Header().Set("Content-Length", length)
		_, _ = w.Write(body) // the client checks what arrives
	}))
}
