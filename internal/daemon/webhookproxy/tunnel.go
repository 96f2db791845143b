package webhookproxy

// This file serves CONNECT, for the proxy and the relay alike.

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"k8s.io/klog/v2"
)

// dialer connects to what a CONNECT request names, or says why not.
type dialer func(*http.Request) (net.Conn, error)

func newServer(address string, dial dialer) *http.Server {
	server := &http.Server{
		Addr:              address,
		Handler:           dial,
		Protocols:         new(http.Protocols),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
	}
	// A tunnel takes over its connection, which HTTP/2 does not allow.
	server.Protocols.SetHTTP1(true)
	return server
}

func (dial dialer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodConnect:
		dial.tunnel(w, r)
	case r.RequestURI == "/healthz":
		fmt.Fprintln(w, "ok")
	default:
		http.Error(w, "this proxy serves only CONNECT", http.StatusMethodNotAllowed)
	}
}

func (dial dialer) tunnel(w http.ResponseWriter, r *http.Request) {
	target, dialErr := dial(r)
	if dialErr == nil {
		defer target.Close()
	}
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	if dialErr != nil {
		klog.InfoS("Cannot connect", "target", r.Host, "err", dialErr)
		// Of a refusal, an API server passes only the status line on to the user whose request failed.
		fmt.Fprintf(client, "HTTP/1.1 502 %s\r\nContent-Length: 0\r\n\r\n", asStatusText(dialErr))
		return
	}
	fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
	// TLS has no use for a half-closed connection, so the first side to end closes both.
	go func() {
		_, _ = io.Copy(target, buffered)
		target.Close()
	}()
	_, _ = io.Copy(client, target)
}

// asStatusText keeps an error on one line of printable ASCII.
func asStatusText(err error) []byte {
	text := []byte(err.Error())
	for i, b := range text {
		if b < ' ' || b > '~' {
			text[i] = ' '
		}
	}
	return text
}
