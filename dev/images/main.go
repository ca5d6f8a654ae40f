// Command images pushes an image of each deployable, for several platforms, without a container engine.
// It reads their binaries from DIR/OS-ARCH/, and signs in to the registry as Helm does.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/fleetview-dev/fleetview/internal/service"
)

type release struct {
	registry, version, dir string
	platforms              []string
	helmConfig             string
}

func main() {
	var r release
	flag.StringVar(&r.registry, "registry", "", "where the images go, such as registry.example.com/fleetview")
	flag.StringVar(&r.version, "version", "", "their tag")
	flag.StringVar(&r.dir, "dir", "", "the directory with the binaries")
	flag.StringVar(&r.helmConfig, "helm-config", "", "the file in which Helm keeps its logins")
	platforms := flag.String("platforms", "", "such as 'linux-amd64 linux-arm64'")
	flag.Parse()
	r.platforms = strings.Fields(*platforms)

	ctx, stop := service.SignalContext()
	err := r.push(ctx, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "images:", err)
		os.Exit(1)
	}
}

// push checks every tag first, so that a version never has images of two builds.
func (r release) push(ctx context.Context, binaries []string) error {
	keychain := authn.NewMultiKeychain(authn.NewKeychainFromHelper(helmLogins(r.helmConfig)), authn.DefaultKeychain)
	options := []remote.Option{remote.WithContext(ctx), remote.WithAuthFromKeychain(keychain)}
	tags := make([]name.Tag, len(binaries))
	indexes := make([]v1.ImageIndex, len(binaries))
	for i, binary := range binaries {
		var err error
		tags[i], err = name.NewTag(r.registry+"/"+binary+":"+r.version, name.StrictValidation)
		if err != nil {
			return fmt.Errorf("REGISTRY takes a host and a path, such as registry.example.com/fleetview: %w", err)
		}
		indexes[i], err = r.index(binary)
		if err != nil {
			return err
		}
		if err := refuseOtherContent(tags[i], indexes[i], options); err != nil {
			return err
		}
	}
	for i, tag := range tags {
		if err := remote.WriteIndex(tag, indexes[i], options...); err != nil {
			return fmt.Errorf("push %s: %w", tag, err)
		}
		fmt.Println("Pushed:", tag)
	}
	return nil
}

func (r release) index(binary string) (v1.ImageIndex, error) {
	var index v1.ImageIndex = empty.Index
	for _, platform := range r.platforms {
		system, architecture, _ := strings.Cut(platform, "-")
		on := v1.Platform{OS: system, Architecture: architecture}
		image, err := imageOf(filepath.Join(r.dir, platform, binary), on, r.version)
		if err != nil {
			return nil, err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &on}})
	}
	return index, nil
}

// refuseOtherContent lets the same build be pushed again. A node that has a tag never pulls it anew.
func refuseOtherContent(tag name.Tag, index v1.ImageIndex, options []remote.Option) error {
	there, err := remote.Head(tag, options...)
	refusal, refused := errors.AsType[*transport.Error](err)
	switch {
	case refused && refusal.StatusCode == http.StatusNotFound:
		return nil
	case refused && refusal.StatusCode == http.StatusUnauthorized:
		return fmt.Errorf("sign in first, with: helm registry login %s", tag.RegistryStr())
	case err != nil:
		return fmt.Errorf("look for %s: %w", tag, err)
	}
	digest, err := index.Digest()
	if err == nil && digest != there.Digest {
		return fmt.Errorf("%s exists with other content, which a node that has it would keep: "+
			"choose a higher VERSION without a dash, since Helm installs the highest of those", tag)
	}
	return err
}
