package organs

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	localSilence    = 10 * time.Minute // the person's own hardware may read a long prompt for minutes before its first word
	thinkingSilence = 5 * time.Minute  // for services that send nothing while their model thinks or draws
	xaiSilence      = 15 * time.Minute // as xAI advises
	remoteSilence   = 2 * time.Minute
	maxAnswer       = 256 << 20 // bytes on the wire; each token costs a few hundred
)

// Client returns the HTTP client that a provider hands to its SDK. It alone adds the
// key, and follows no redirect, so the key goes to no other address. It turns a failing status
// into a *Fault while the body is at hand, and gives up on a stream that goes silent.
func (c Config) Client() *http.Client { return &http.Client{Transport: wire{c}} }

type wire struct{ Config }

func (w wire) silence(host string) time.Duration {
	ip := net.ParseIP(host)
	switch {
	case w.Silence > 0:
		return w.Silence
	case w.Provider == "ollama" || host == "localhost" || ip.IsLoopback() || ip.IsPrivate():
		return localSilence
	case w.Provider == "xai":
		return xaiSilence
	case w.Provider == "openai" || w.Provider == "azure" || w.Provider == "gemini":
		return thinkingSilence
	default:
		return remoteSilence
	}
}

// sign puts the key in the provider's own header, in place of anything that an SDK put there.
func (w wire) sign(header http.Header) {
	name, value := "Authorization", "Bearer "+string(w.Key)
	if own := map[string]string{"anthropic": "X-Api-Key", "azure": "Api-Key", "gemini": "X-Goog-Api-Key"}[w.Provider]; own != "" {
		name, value = own, string(w.Key)
	}
	if header.Del(name); w.Key != "" {
		header.Set(name, value)
	}
}

// watch starts the wait for host's first byte.
func (w wire) watch(ctx context.Context, host string) *watchedBody {
	ctx, cancel := context.WithCancelCause(ctx)
	body := &watchedBody{ctx: ctx, cancel: cancel, silence: w.silence(host)}
	body.timer = time.AfterFunc(body.silence, func() {
		cancel(w.Fault(ErrPassing, "%s said nothing for %v; look at that server, or raise her silence_timeout if it is only slow", w.URL, body.silence))
	})
	return body
}

func (w wire) RoundTrip(request *http.Request) (*http.Response, error) {
	body := w.watch(request.Context(), request.URL.Hostname())
	request = request.Clone(body.ctx)
	if w.sign(request.Header); w.Key == "" {
		// llama.cpp closes a connection after a stream and does not say so. With this, which is not sent, Go
		// asks again when a reused connection ends before any answer. A service that bills is never asked twice unmetered.
		request.Header["Idempotency-Key"] = nil
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		defer body.stop()
		return nil, body.explain(err)
	}
	body.source, body.limited = response.Body, io.LimitReader(response.Body, maxAnswer)
	response.Body = body
	if response.StatusCode < http.StatusMultipleChoices {
		if strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
			return nil, errors.Join(w.NotAServer(), body.Close())
		}
		return response, nil
	}
	defer response.Body.Close()
	return nil, w.refused(response)
}

func (w wire) refused(response *http.Response) *Fault {
	said, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10)) // the status alone will do
	read := complain(said)
	fault := w.Refusal(response.StatusCode, read.said)
	fault.RetryAfter = max(fault.RetryAfter, read.wait, retryAfter(response.Header.Get("Retry-After")))
	return fault
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseFloat(header, 64); err == nil {
		return time.Duration(min(seconds, 86400) * float64(time.Second))
	}
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	return 0
}

// watchedBody ends its request when no byte has come for too long.
type watchedBody struct {
	source  io.Closer
	limited io.Reader
	ctx     context.Context
	cancel  context.CancelCauseFunc
	timer   *time.Timer
	silence time.Duration
}

func (b *watchedBody) Read(p []byte) (int, error) {
	n, err := b.limited.Read(p)
	b.timer.Reset(b.silence)
	return n, b.explain(err)
}

func (b *watchedBody) explain(err error) error {
	if cause := context.Cause(b.ctx); err != nil && errors.Is(cause, ErrPassing) {
		return cause
	}
	return err
}

// Close waits a moment for the end of a stream that an SDK left at its last
// event, so that the connection serves the next call too.
func (b *watchedBody) Close() error {
	defer b.stop()
	b.timer.Reset(20 * time.Millisecond)
	_, _ = io.CopyN(io.Discard, b.limited, 1024)
	return b.source.Close()
}

func (b *watchedBody) stop() {
	b.timer.Stop()
	b.cancel(nil)
}
