// Package serve runs a daemon's HTTP server for as long as the daemon runs.
package serve

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"

	"k8s.io/client-go/util/cert"
	"k8s.io/klog/v2"
)

// Files hold a server's certificate and key, and the CA of its clients' certificates.
type Files struct{ Cert, Key, ClientCA string }

// TLS serves HTTPS until ctx ends, and then cuts off the calls under way.
func TLS(ctx context.Context, server *http.Server, files Files, clients tls.ClientAuthType) error {
	clientCAs, err := cert.NewPool(files.ClientCA)
	if err != nil {
		return err
	}
	server.TLSConfig = &tls.Config{MinVersion: tls.VersionTLS12, ClientCAs: clientCAs, ClientAuth: clients}
	return until(ctx, server, func() error { return server.ListenAndServeTLS(files.Cert, files.Key) })
}

// Plain does the same without TLS.
func Plain(ctx context.Context, server *http.Server) error {
	return until(ctx, server, server.ListenAndServe)
}

func until(ctx context.Context, server *http.Server, listen func() error) error {
	server.ErrorLog = klog.NewStandardLogger("INFO")
	defer context.AfterFunc(ctx, func() { server.Close() })()
	klog.InfoS("Serving", "address", server.Addr)
	if err := listen(); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
