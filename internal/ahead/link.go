package ahead

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/graphfold/graphfold/internal/draft"
	"github.com/graphfold/graphfold/internal/version"
)

//go:embed library.h.tmpl library.c.tmpl
var templateFiles embed.FS

// rendered returns the header, and the C that defines what it declares.
func (l *library) rendered() (header, source []byte, err error) {
	templates, err := template.New("").Funcs(template.FuncMap{"join": strings.Join}).ParseFS(templateFiles, "*.tmpl")
	if err != nil {
		return nil, nil, err
	}
	facts := map[string]any{
		"p": l.job.prefix(), "P": strings.ToUpper(l.job.prefix()), "Library": filepath.Base(l.job.Output),
		"Version": version.Number, "CPU": l.CPU, "Entries": l.entries, "Kernels": l.Kernels,
	}
	var h, c bytes.Buffer
	if err = templates.ExecuteTemplate(&h, "library.h.tmpl", facts); err == nil {
		err = templates.ExecuteTemplate(&c, "library.c.tmpl", facts)
	}
	return h.Bytes(), c.Bytes(), err
}

// exports hides all but the header's functions, which also keeps the runtimes of two libraries in one process apart.
func (l *library) exports() []byte {
	var names []string
	for _, name := range ownNames {
		if name != "status" && name != "graph" { // Those are types.
			names = append(names, l.job.prefix()+"_"+name)
		}
	}
	for _, e := range l.entries {
		names = append(names, e.Name)
	}
	return []byte("{ global: " + strings.Join(names, "; ") + "; local: *; };\n")
}

// write links in a folder beside the output, so that the finished files are only renamed.
func (l *library) write(ctx context.Context) error {
	if err := os.MkdirAll(filepath.Dir(l.job.Output), 0o777); err != nil {
		return err
	}
	return draft.In(filepath.Dir(l.job.Output), func(folder string) error { return l.writeIn(ctx, folder) })
}

func (l *library) writeIn(ctx context.Context, folder string) error {
	header, source, err := l.rendered()
	if err != nil {
		return err
	}
	description, err := json.Marshal(l.Description)
	if err != nil {
		return err
	}
	files := map[string][]byte{"library.h": header, "library.c": source, "exports": l.exports(), "description": description, "constants": l.constants}
	inputs := []string{"library.c"}
	for i, object := range l.objects {
		inputs = append(inputs, fmt.Sprintf("kernel%d.o", i))
		files[inputs[i+1]] = object
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o666); err != nil {
			return err
		}
	}
	if err := l.link(ctx, folder, inputs); err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(folder, "library.so"), l.job.Output); err != nil {
		return err
	}
	return os.Rename(filepath.Join(folder, "library.h"), l.job.Header())
}

func (l *library) link(ctx context.Context, folder string, inputs []string) error {
	// The runtime has threads of its own, so dlclose must leave it loaded.
	flags := []string{
		"-shared", "-fPIC", "-O2", "-s", "-o", "library.so", "-Wl,--version-script=exports", "-Wl,-z,defs", "-Wl,-z,nodelete",
		"-Wl,-z,noexecstack", "-Xlinker", "-soname=" + filepath.Base(l.job.Output),
	}
	command := exec.CommandContext(ctx, l.job.Compiler[0], slices.Concat(l.job.Compiler[1:], flags, inputs, []string{l.job.Runtime, "-pthread", "-ldl", "-lm"})...)
	command.Dir = folder
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s could not link the library with %s: %w\n%s", l.job.Compiler[0], l.job.Runtime, err, bytes.TrimSpace(output))
	}
	return nil
}
