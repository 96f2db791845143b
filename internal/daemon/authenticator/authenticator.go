// Package authenticator makes a service account's token good on every
// partition. It is the API servers' token webhook: for a token that another
// tenant partition signed, it asks that partition and passes on the answer.
//
// It holds no private signing key, and its identity may only create
// TokenReviews. Expiry and revocation stay with the partition that signed.
package authenticator

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/klog/v2"

	"arktosctl/internal/daemon/serve"
	"arktosctl/internal/kube"
	"arktosctl/internal/satoken"
)

const (
	reviewsPath   = "/apis/authentication.k8s.io/v1/tokenreviews"
	reviewTimeout = 5 * time.Second
	maxReviewSize = 1 << 20
)

// Config is the authenticator's flags.
type Config struct {
	Listen, CertFile, KeyFile string
	// Only a certificate for ClientName, signed by the CA in ClientCAFile, may ask.
	ClientCAFile, ClientName string
	// These have one entry for each tenant partition, which is named after its kubeconfig.
	Kubeconfigs, TokenKeyFiles []string
}

type authenticator struct {
	clientName string
	signers    *satoken.Signers
	partitions []kube.Server
}

// Run serves until ctx ends.
func Run(ctx context.Context, c Config) error {
	a, err := load(c)
	if err != nil {
		return err
	}
	server := &http.Server{
		Addr:         c.Listen,
		Handler:      a.routes(),
		ReadTimeout:  10 * time.Second,
		WriteTimeout: 10*time.Second + reviewTimeout,
		IdleTimeout:  2 * time.Minute,
	}
	files := serve.Files{Cert: c.CertFile, Key: c.KeyFile, ClientCA: c.ClientCAFile}
	// The health check comes without a certificate.
	return serve.TLS(ctx, server, files, tls.VerifyClientCertIfGiven)
}

func load(c Config) (*authenticator, error) {
	if len(c.Kubeconfigs) != len(c.TokenKeyFiles) {
		return nil, errors.New("each tenant partition needs one kubeconfig and one file of token keys")
	}
	signers, err := satoken.Load(c.TokenKeyFiles)
	if err != nil {
		return nil, err
	}
	partitions, err := kube.LoadServers("arktosctl-authenticator", c.Kubeconfigs...)
	if err != nil {
		return nil, err
	}
	return &authenticator{clientName: c.ClientName, signers: signers, partitions: partitions}, nil
}

func (a *authenticator) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("POST /{asker}", a.serveReview)
	return mux
}

// serveReview answers the API server of the partition that the path names.
func (a *authenticator) serveReview(w http.ResponseWriter, r *http.Request) {
	if r.TLS == nil || len(r.TLS.VerifiedChains) == 0 || r.TLS.VerifiedChains[0][0].Subject.CommonName != a.clientName {
		http.Error(w, "only an API server may ask", http.StatusForbidden)
		return
	}
	var review authenticationv1.TokenReview
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxReviewSize)).Decode(&review); err != nil {
		http.Error(w, "the body is no TokenReview", http.StatusBadRequest)
		return
	}
	status, err := a.review(r.Context(), r.PathValue("asker"), review.Spec)
	if err != nil {
		// An API server would remember a "no", but does not remember a failure.
		klog.InfoS("Cannot check a token", "asker", r.PathValue("asker"), "err", err)
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	// It fails only if the API server has gone.
	_ = json.NewEncoder(w).Encode(authenticationv1.TokenReview{TypeMeta: review.TypeMeta, Status: status})
}

func (a *authenticator) review(
	ctx context.Context, asker string, spec authenticationv1.TokenReviewSpec,
) (authenticationv1.TokenReviewStatus, error) {
	var refused authenticationv1.TokenReviewStatus
	account, _ := a.signers.Account(spec.Token) // A token without a signer has no account.
	if account == nil {
		return refused, nil
	}
	signer := a.partitions[account.Partition]
	if signer.Name == asker {
		// It has refused its own token already, and asking it would bring the question back here.
		return refused, nil
	}
	body, err := json.Marshal(authenticationv1.TokenReview{Spec: spec})
	if err != nil {
		return refused, err
	}
	ctx, cancel := context.WithTimeout(ctx, reviewTimeout)
	defer cancel()
	request := signer.Client.Post().AbsPath(reviewsPath).SetHeader("Content-Type", runtime.ContentTypeJSON).Body(body)
	answer, err := kube.Read[authenticationv1.TokenReview](ctx, request.MaxRetries(0))
	if err != nil {
		return refused, fmt.Errorf("partition %s does not answer: %w", signer.Name, err)
	}
	if !strings.HasPrefix(answer.Status.User.Username, satoken.UserPrefix) {
		return refused, nil
	}
	return answer.Status, nil
}
