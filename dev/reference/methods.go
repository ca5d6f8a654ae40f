package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	_ "github.com/fleetview-dev/fleetview/proto/fleet/v1"
	_ "github.com/fleetview-dev/fleetview/proto/organization/v1"
	_ "github.com/fleetview-dev/fleetview/proto/platform/v1"
)

const methodsIntroduction = `
## Methods

Each has the fields that it takes, where page_* stands for page_size and page_token. Its service's definitions explain every field.
`

// The generated code keeps no comments, so those come from the source.
var (
	serviceLine = regexp.MustCompile(`(?m)^service (\w+)`)
	packageLine = regexp.MustCompile(`(?m)^package ([\w.]+);`)
	methodLines = regexp.MustCompile(`((?:  //.*\n)+)  rpc (\w+)`)
)

func methodsSection() (string, error) {
	files, err := filepath.Glob("proto/*/v1/*.proto")
	if err != nil {
		return "", err
	}
	section := methodsIntroduction
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			return "", err
		}
		service := serviceLine.FindSubmatch(source)
		if service == nil {
			continue
		}
		name := protoreflect.FullName(fmt.Sprintf("%s.%s", packageLine.FindSubmatch(source)[1], service[1]))
		section += fmt.Sprintf("\n### [%s](../%s)\n\n", name, file)
		for _, match := range methodLines.FindAllSubmatch(source, -1) {
			item, err := methodItem(name.Append(protoreflect.Name(match[2])), string(match[1]))
			if err != nil {
				return "", err
			}
			section += item
		}
	}
	return section, nil
}

func methodItem(name protoreflect.FullName, comment string) (string, error) {
	found, err := protoregistry.GlobalFiles.FindDescriptorByName(name)
	method, isMethod := found.(protoreflect.MethodDescriptor)
	if !isMethod {
		return "", fmt.Errorf("find the method %s: %w", name, err)
	}
	var takes []string
	fields := method.Input().Fields()
	for i := range fields.Len() {
		if field := string(fields.Get(i).Name()); !strings.HasPrefix(field, "page_") {
			takes = append(takes, field)
		}
	}
	if fields.ByName("page_token") != nil {
		takes = append(takes, "page_*")
	}
	words := strings.Join(strings.Fields(strings.ReplaceAll(comment, "//", "")), " ")
	return fmt.Sprintf("- `%s(%s)`: %s\n", name.Name(), strings.Join(takes, ", "), strings.TrimPrefix(words, string(name.Name())+" ")), nil
}
