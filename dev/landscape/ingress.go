package landscape

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unique"
)

const ingressUser = "admin"

// ingress is the TLS and basic-auth front of one shoot's Prometheus.
type ingress struct {
	landscape   *Landscape
	shoot       *Shoot
	url         string
	server      *http.Server
	identity    atomic.Pointer[identity]
	answers     sync.Map // query to body, with Options.ReuseAnswers
	evaluating  sync.Mutex
	twinAnswers sync.Map // form to what evaluates it
	open        sync.Map // of net.Conn
	// host is itself, or the one whose listener it shares. That has it among its guests, by password.
	host   *ingress
	guests sync.Map

	requests, inFlight, overlaps, connections atomic.Int64
	latest                                    atomic.Pointer[http.Request]
}

type identity struct {
	// password is the garden's, and accepted the ingress's, if that is still another.
	password, accepted string
	authority          *authority
}

func startIngress(l *Landscape, shoot *Shoot) (*ingress, error) {
	authority, err := newAuthority()
	if err != nil {
		return nil, err
	}
	listener, err := listen()
	if err != nil {
		return nil, err
	}
	in := &ingress{landscape: l, shoot: shoot, url: "https://" + listener.Addr().String()}
	in.host = in
	in.identity.Store(&identity{password: rand.Text(), authority: authority})
	in.server = &http.Server{Handler: in, ConnState: in.track, ErrorLog: log.New(io.Discard, "", 0)}
	secure := tls.NewListener(listener, &tls.Config{GetCertificate: in.certificate, SessionTicketsDisabled: true})
	go func() { _ = in.server.Serve(secure) }() // returns when it is closed
	return in, nil
}

func (in *ingress) addGuest(shoot *Shoot) *ingress {
	guest := &ingress{landscape: in.landscape, shoot: shoot, url: in.url, server: in.server, host: in}
	password := rand.Text()
	guest.identity.Store(&identity{password: password, authority: in.identity.Load().authority})
	in.guests.Store(password, guest)
	return guest
}

// RotatePassword gives the shoot a new password, in the garden and at the ingress.
func (l *Landscape) RotatePassword(shoot *Shoot) {
	shoot.ingress.identity.Store(&identity{password: rand.Text(), authority: shoot.ingress.identity.Load().authority})
}

// BeginRotation gives only the garden a new password, as Gardener does until the workers have rolled.
func (l *Landscape) BeginRotation(shoot *Shoot) {
	before := shoot.ingress.identity.Load()
	shoot.ingress.identity.Store(&identity{password: rand.Text(), accepted: cmp.Or(before.accepted, before.password), authority: before.authority})
}

// FinishRotation gives the ingress the garden's password.
func (l *Landscape) FinishRotation(shoot *Shoot) {
	before := shoot.ingress.identity.Load()
	shoot.ingress.identity.Store(&identity{password: before.password, authority: before.authority})
}

// RotateCA gives the shoot a new CA and certificate, and ends its connections as a restarted ingress would.
func (l *Landscape) RotateCA(shoot *Shoot) error {
	authority, err := newAuthority()
	if err != nil {
		return err
	}
	next := *shoot.ingress.identity.Load()
	next.authority = authority
	shoot.ingress.identity.Store(&next)
	shoot.ingress.hangUp()
	return nil
}

// HangUp ends the shoot's connections, so that the next request needs a handshake.
func (l *Landscape) HangUp(shoot *Shoot) { shoot.ingress.hangUp() }

func (in *ingress) certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	switch in.landscape.view(in.shoot).Fault {
	case Unreachable:
		return nil, errors.Join(errors.New("unreachable"), hello.Conn.Close())
	case ForeignCA:
		return in.neighboursCertificate()
	}
	return &in.identity.Load().authority.server, nil
}

func (in *ingress) neighboursCertificate() (*tls.Certificate, error) {
	in.landscape.mutex.RLock()
	defer in.landscape.mutex.RUnlock()
	for _, other := range in.landscape.shoots {
		if other != in.shoot {
			return &other.ingress.identity.Load().authority.server, nil
		}
	}
	stranger, err := newAuthority()
	if err != nil {
		return nil, err
	}
	return &stranger.server, nil
}

func (in *ingress) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	user, password, _ := r.BasicAuth()
	if guest, found := in.guests.Load(password); found {
		in = guest.(*ingress)
	}
	in.requests.Add(1)
	if before := in.latest.Swap(r); in.inFlight.Add(1) > 1 && before != nil {
		// A client that has given up is noticed a moment later.
		time.AfterFunc(100*time.Millisecond, func() {
			if before.Context().Err() == nil {
				in.overlaps.Add(1)
			}
		})
	}
	defer in.inFlight.Add(-1)
	_ = r.ParseForm() // reading the body lets the server notice a client that leaves

	shoot := in.landscape.view(in.shoot)
	identity := in.identity.Load()
	switch {
	case shoot.Hibernated || (r.URL.Path != "/api/v1/query" && r.URL.Path != "/api/v1/query_range"):
		http.Error(w, "forbidden", http.StatusForbidden)
		return
	case shoot.Fault == WrongPassword || user != ingressUser || password != cmp.Or(identity.accepted, identity.password):
		http.Error(w, "unauthorized", http.StatusUnauthorized)
		return
	}
	if shoot.OnQuery != nil {
		shoot.OnQuery()
	}
	var answer http.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { in.simulate(w, r, &shoot) })
	if shoot.Front != nil {
		answer = shoot.Front(answer)
		form := r.PostForm.Encode() // ParseForm has used the body up
		r = r.Clone(r.Context())
		r.Body = io.NopCloser(strings.NewReader(form))
		r.ContentLength = int64(len(form))
	}
	answer.ServeHTTP(w, r)
}

func (in *ingress) simulate(w http.ResponseWriter, r *http.Request, shoot *Shoot) {
	if misbehave(w, r, shoot.Fault) {
		return
	}

	if r.URL.Path == "/api/v1/query" {
		shoot.Twin = cmp.Or(shoot.InstantTwin, shoot.Twin)
	}
	if shoot.Twin != nil {
		shoot.Twin.ingress.answerForTwin(w, r)
		return
	}
	reusable := in.landscape.options.ReuseAnswers && r.URL.Path == "/api/v1/query"
	key := unique.Make(r.FormValue("query"))                    // 5,000 shoots get the same long query
	if reusable && in.landscape.options.ShootsPerListener > 1 { // so that the shoots of one listener wait for one evaluation
		in.host.evaluating.Lock()
		defer in.host.evaluating.Unlock()
	}
	if body, known := in.host.answers.Load(key); known && reusable {
		writeJSON(w, http.StatusOK, body.([]byte))
		return
	}
	status, body := in.landscape.evaluate(r, shoot.Fault, in.shoot.scrape)
	if reusable && status == http.StatusOK {
		in.host.answers.Store(key, body)
	}
	writeJSON(w, status, body)
}

func (in *ingress) answerForTwin(w http.ResponseWriter, r *http.Request) {
	evaluate, _ := in.twinAnswers.LoadOrStore(r.Form.Encode(), sync.OnceValues(func() (int, []byte) {
		return in.landscape.evaluate(r.WithContext(context.WithoutCancel(r.Context())), NoFault, in.shoot.scrape)
	}))
	status, body := evaluate.(func() (int, []byte))()
	writeJSON(w, status, body)
}

func (in *ingress) track(conn net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		in.open.Store(conn, nil)
		in.connections.Add(1)
	case http.StateClosed, http.StateHijacked:
		in.open.Delete(conn)
		in.connections.Add(-1)
	}
}

func (in *ingress) hangUp() {
	for conn := range in.open.Range {
		_ = conn.(*tls.Conn).NetConn().Close() // it may be closing already
	}
}

func (in *ingress) close() { _ = in.server.Close() }
