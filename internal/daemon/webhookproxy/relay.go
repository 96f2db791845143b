package webhookproxy

// Where only the nodes have routes to pods, the proxy goes through a relay on
// the pod's node. This file holds both ends of that hop, which is CONNECT over TLS.

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"

	"arktosctl/internal/daemon/serve"
)

// RelayConfig is a relay's flags.
type RelayConfig struct {
	Listen, CertFile, KeyFile string
	// Only a certificate for ClientName, signed by the CA in ClientCAFile, may connect.
	ClientCAFile, ClientName string
	// Pods is the node's range. The relay dials nothing outside it.
	Pods netip.Prefix
}

// RunRelay serves the proxies of all TPs, until ctx ends.
func RunRelay(ctx context.Context, c RelayConfig) error {
	files := serve.Files{Cert: c.CertFile, Key: c.KeyFile, ClientCA: c.ClientCAFile}
	// The health check comes without a certificate.
	return serve.TLS(ctx, newServer(c.Listen, c.dialOwnPod), files, tls.VerifyClientCertIfGiven)
}

func (c RelayConfig) dialOwnPod(r *http.Request) (net.Conn, error) {
	if r.TLS == nil || len(r.TLS.VerifiedChains) == 0 || r.TLS.VerifiedChains[0][0].Subject.CommonName != c.ClientName {
		return nil, errors.New("only a webhook proxy may connect")
	}
	pod, err := netip.ParseAddrPort(r.Host)
	// The first address of the range is the node's own.
	if err != nil || !c.Pods.Contains(pod.Addr()) || pod.Addr() == c.Pods.Addr().Next() {
		return nil, fmt.Errorf("%s is no pod of this node", r.Host)
	}
	return (&net.Dialer{Timeout: podTimeout}).DialContext(r.Context(), "tcp", pod.String())
}

// Relay is the way to one node's pods.
type Relay struct {
	Pods    netip.Prefix
	Address netip.AddrPort
}

// ParseRelay reads RANGE=ADDRESS:PORT.
func ParseRelay(text string) (Relay, error) {
	rangeText, addressText, _ := strings.Cut(text, "=")
	pods, rangeErr := netip.ParsePrefix(rangeText)
	address, addressErr := netip.ParseAddrPort(addressText)
	if rangeErr != nil || addressErr != nil {
		return Relay{}, fmt.Errorf("relay %q is not of the form RANGE=ADDRESS:PORT", text)
	}
	return Relay{Pods: pods, Address: address}, nil
}

// dial connects to a pod through the relay.
func (r Relay) dial(ctx context.Context, identity *tls.Config, pod netip.AddrPort) (net.Conn, error) {
	conn, err := (&tls.Dialer{Config: identity}).DialContext(ctx, "tcp", r.Address.String())
	if err != nil {
		return nil, fmt.Errorf("the pod-relay of its node does not answer: %w", err)
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	fmt.Fprintf(conn, "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\n\r\n", pod)
	// In TLS the client speaks first, so the reader cannot take any of the pod's bytes.
	//nolint:bodyclose // Its body is the tunnel.
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err == nil && response.StatusCode != http.StatusOK {
		_, reason, _ := strings.Cut(response.Status, " ")
		err = errors.New(reason)
	}
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("through the pod-relay at %s: %w", r.Address, err)
	}
	return conn, nil
}
