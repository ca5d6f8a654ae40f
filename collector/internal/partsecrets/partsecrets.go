// Package partsecrets gives each part of the chart its login's password and its Secret. It runs in the chart's
// migration job, because a template cannot make a password that lasts under tools that only render it.
package partsecrets

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"
	corev1 "k8s.io/api/core/v1"

	"github.com/fleetview-dev/fleetview/internal/database"
)

const (
	urlKey = "DATABASE_URL"

	// Only a Secret with this label is ours to change.
	ownerLabel = "app.kubernetes.io/managed-by"
	owner      = "fleetview-migrate"
)

// Plan is what the chart asks for, as JSON.
type Plan struct {
	Namespace string
	// From is the Secret that the operator has written.
	From  string
	Parts []Part
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Plan) UnmarshalText(text []byte) error {
	type fields Plan
	return json.Unmarshal(text, (*fields)(p))
}

// Part describes one Secret.
type Part struct {
	Secret string
	// Login is empty for a part without a database.
	Login string
	// The keys in Required and Optional are copied from the operator's Secret. Those in Random are made once.
	Required, Optional, Random []string
}

// Pending has the Secrets that are ours, as they should be.
type Pending struct {
	cluster cluster
	secrets []pendingSecret
	// foreign names those that somebody else has written.
	foreign []string
}

type pendingSecret struct {
	*corev1.Secret
	login, password string
}

// Prepare changes nothing, so that a missing key stops the job before it migrates.
func (p Plan) Prepare(ctx context.Context, adminURL string) (Pending, error) {
	if len(p.Parts) == 0 {
		return Pending{}, nil
	}
	cluster, err := inCluster(p.Namespace)
	if err != nil {
		return Pending{}, err
	}
	written, err := cluster.get(ctx, p.From)
	if err != nil {
		return Pending{}, err
	}
	pending := Pending{cluster: cluster}
	for _, part := range p.Parts {
		secret, err := cluster.get(ctx, part.Secret)
		if err != nil {
			return pending, err
		}
		if exists(secret) && secret.Labels[ownerLabel] != owner {
			pending.foreign = append(pending.foreign, part.Secret)
			continue
		}
		filled, err := part.fill(secret, written, adminURL)
		if err != nil {
			return pending, err
		}
		pending.secrets = append(pending.secrets, filled)
	}
	return pending, nil
}

// fill keeps what is random, and takes all else anew.
func (p Part) fill(secret, written *corev1.Secret, adminURL string) (pendingSecret, error) {
	before := secret.Data
	secret.Data = map[string][]byte{}
	pending := pendingSecret{Secret: secret, login: p.Login}
	for _, key := range p.Required {
		if len(written.Data[key]) == 0 {
			return pending, fmt.Errorf("the Secret %s lacks the key %s, which goes into %s", written.Name, key, p.Secret)
		}
		secret.Data[key] = written.Data[key]
	}
	for _, key := range p.Optional {
		if value, found := written.Data[key]; found {
			secret.Data[key] = value
		}
	}
	for _, key := range p.Random {
		secret.Data[key] = before[key]
		if len(before[key]) == 0 {
			secret.Data[key] = []byte(rand.Text())
		}
	}
	if p.Login == "" {
		return pending, nil
	}
	pending.password = passwordIn(string(before[urlKey]))
	address, err := database.URLAs(strings.TrimSpace(adminURL), p.Login, pending.password)
	secret.Data[urlKey] = []byte(address)
	return pending, err
}

// passwordIn returns a new one if the URL has none.
func passwordIn(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		if password, found := parsed.User.Password(); found {
			return password
		}
	}
	return rand.Text()
}

// Apply needs the logins to exist. It stores a password before it sets it, so that a run that is cut short can be repeated.
func (p Pending) Apply(ctx context.Context, admin *pgxpool.Pool, output io.Writer) error {
	for _, name := range p.foreign {
		fmt.Fprintf(output, "left alone: the Secret %s is yours, so its URL and its login's password are yours to keep right\n", name)
	}
	for _, secret := range p.secrets {
		refused, err := secret.isRefused(ctx, admin)
		if err != nil {
			return err
		}
		if err := p.cluster.put(ctx, secret.Secret); err != nil {
			return err
		}
		fmt.Fprintf(output, "done: write the Secret %s\n", secret.Name)
		if !refused {
			continue
		}
		if err := database.SetPassword(ctx, admin, secret.login, secret.password); err != nil {
			return err
		}
		fmt.Fprintf(output, "done: give %s the password in that Secret\n", secret.login)
	}
	return nil
}
