package main

import (
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

const settingsIntroduction = `## Settings

Each is an environment variable, and a binary's ` + "`--help`" + ` lists those that it reads. A wrong or quoted value stops the process, and an empty one counts as unset.
A duration is written like 90s or 1h30m.
`

// group has the settings whose file begins with one of the paths.
type group struct {
	heading string
	paths   []string
}

var groups = []group{
	{"The services", []string{"internal/settings/", "internal/fleetsource/"}},
	{"The garden and the shoots", []string{"internal/gardenconn/", "garden-access/"}},
	{"The collector", []string{"collector/"}},
	{"The APIs", []string{"platform-admin-api/", "organization-api/", "internal/usageapi/"}},
	{"The extension", []string{"gardener-extension/"}},
	{"The command", []string{"fleetview/"}},
}

var settingTag = regexp.MustCompile("`(env:\"[A-Z].*)`")

func settingsSection() (string, error) {
	items := map[string]string{}
	err := fs.WalkDir(os.DirFS("."), ".", func(path string, _ fs.DirEntry, err error) error {
		if slices.Contains([]string{".git", "bin", "dev"}, path) {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		for _, match := range settingTag.FindAllSubmatch(source, -1) {
			i := slices.IndexFunc(groups, func(g group) bool {
				return slices.ContainsFunc(g.paths, func(start string) bool { return strings.HasPrefix(path, start) })
			})
			if i < 0 {
				return fmt.Errorf("%s has a setting, and is in no group", path)
			}
			items[groups[i].heading] += settingItem(reflect.StructTag(match[1]))
		}
		return err
	})
	section := settingsIntroduction
	for _, g := range groups {
		section += "\n### " + g.heading + "\n\n" + items[g.heading]
	}
	return section, err
}

func settingItem(tag reflect.StructTag) string {
	name, options, _ := strings.Cut(tag.Get("env"), ",")
	item := "- `" + name + "`"
	switch fallback := tag.Get("envDefault"); {
	case strings.Contains(options, "required"):
		item += " (required)"
	case strings.Contains(fallback, "/"):
		// An image is named by its last part.
		item += " (`" + fallback[strings.LastIndex(fallback, "/")+1:] + "`)"
	case fallback != "":
		item += " (`" + fallback + "`)"
	}
	return item + ": " + tag.Get("help") + "\n"
}
