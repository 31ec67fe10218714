package interp

import (
	"bufio"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"
)

var fileClass = builtinClass("TextIOWrapper")

// textFile is an open file or a standard stream, for reading or for writing.
type textFile struct {
	name        string
	reader      *bufio.Reader
	writer      io.Writer
	keepReturns bool         // do not read "\r\n" and "\r" as "\n"
	release     func() error // nil for a standard stream
	closed      bool
}

// interruptibleStdin gives up waiting for input when the run is cancelled.
type interruptibleStdin struct{ in *Interpreter }

func (s interruptibleStdin) Read(into []byte) (int, error) {
	var count int
	buffer, done := make([]byte, len(into)), make(chan error, 1)
	go func() {
		var err error
		count, err = s.in.config.Stdin.Read(buffer)
		done <- err
	}()
	select {
	case err := <-done:
		return copy(into, buffer[:count]), err
	case <-s.in.ctx.Done():
		return 0, s.in.ctx.Err()
	}
}

var openFlags = map[string]int{
	"r": os.O_RDONLY,
	"w": os.O_WRONLY | os.O_CREATE | os.O_TRUNC,
	"a": os.O_WRONLY | os.O_CREATE | os.O_APPEND,
	"x": os.O_WRONLY | os.O_CREATE | os.O_EXCL,
}

func (in *Interpreter) open(path, mode string, encoding, newline Value) Value {
	flags, known := openFlags[strings.Replace(mode, "t", "", 1)]
	if !known {
		throw(ValueError, "mode '%s' is not supported; open text files with 'r', 'w', 'a' or 'x'", mode)
	}
	if given(encoding) && !slices.Contains([]string{"utf-8", "utf8", "utf_8", "ascii"}, strings.ToLower(asString(encoding))) {
		throw(ValueError, "encoding %s is not supported; convert the file to UTF-8", repr(encoding))
	}
	if given(newline) && asString(newline) != "" && asString(newline) != "\n" {
		throw(ValueError, "newline=%s is not supported; pass newline='' and write the line ends yourself", repr(newline))
	}
	handle, err := os.OpenFile(path, flags, 0o666)
	check(err)
	f := &textFile{name: path, keepReturns: given(newline)}
	if flags == os.O_RDONLY {
		f.reader = bufio.NewReader(handle)
	} else {
		f.writer = handle
	}
	f.release = func() error {
		delete(in.openFiles, f)
		return handle.Close()
	}
	in.openFiles[f] = true
	return fileClass.New(f)
}

func (f *textFile) close() {
	wasClosed := f.closed
	f.closed = true
	if !wasClosed && f.release != nil {
		check(f.release())
	}
}

func (f *textFile) require(able bool, ability string) {
	if f.closed {
		throw(ValueError, "I/O operation on closed file.")
	}
	if !able {
		throw(OSError, "not %s", ability)
	}
}

func (f *textFile) write(text string) {
	f.require(f.writer != nil, "writable")
	_, err := io.WriteString(f.writer, text)
	check(err)
}

// read returns up to limit characters, any number if limit is negative, and at most a line if asked.
func (f *textFile) read(limit int, oneLine bool) Str {
	f.require(f.reader != nil, "readable")
	var out strings.Builder
	for ; limit != 0; limit-- {
		r, size, err := f.reader.ReadRune()
		if errors.Is(err, io.EOF) {
			break
		}
		check(err)
		if r == utf8.RuneError && size == 1 {
			throw(unicodeDecodeError, "%s is not UTF-8 text", f.name)
		}
		if r == '\r' && !f.keepReturns {
			if next, err := f.reader.Peek(1); err == nil && next[0] == '\n' {
				limit++
				continue
			}
			r = '\n'
		}
		out.WriteRune(r)
		if oneLine && r == '\n' {
			break
		}
	}
	return Str(out.String())
}

func (f *textFile) lines() *iterator {
	return newIterator(func() Value {
		line := f.read(-1, true)
		return pick[Value](line == "", nil, line)
	})
}

func stringOr(v Value, fallback string) string {
	if given(v) {
		return asString(v)
	}
	return fallback
}

func (in *Interpreter) defineIO(m *Module) {
	m.define("open(file, mode?, buffering?, encoding?, *, newline?)", func(a []Value) Value {
		return in.open(asString(a[0]), stringOr(a[1], "r"), a[3], a[4])
	})
	m.define("print(*values, sep?, end?, file?, flush?)", func(a []Value) Value {
		var texts []string
		for _, v := range a[4].(Tuple) {
			texts = append(texts, str(v))
		}
		file := pick(given(a[2]), a[2], getAttr(in.sys, "stdout"))
		invoke(getAttr(file, "write"), Str(strings.Join(texts, stringOr(a[0], " "))+stringOr(a[1], "\n")))
		if given(a[3]) && truth(a[3]) {
			invoke(getAttr(file, "flush"))
		}
		return None
	})
	m.define("input(prompt?)", func(a []Value) Value {
		invoke(getAttr(getAttr(in.sys, "stdout"), "write"), Str(str(orDefault(a[0], Str("")))))
		line := asString(invoke(getAttr(getAttr(in.sys, "stdin"), "readline")))
		if line == "" {
			throw(eofError, "EOF when reading a line")
		}
		return Str(strings.TrimSuffix(line, "\n"))
	})
}

func init() {
	method := func(header string, fn func(f *textFile, a []Value) Value) {
		fileClass.define(header, func(a []Value) Value { return fn(stateOf[*textFile](a[0]), a[1:]) })
	}
	method("read(size?)", func(f *textFile, a []Value) Value { return f.read(intOr(a[0], -1), false) })
	method("readline(size?)", func(f *textFile, a []Value) Value { return f.read(intOr(a[0], -1), true) })
	method("readlines()", func(f *textFile, _ []Value) Value { return NewList(collect(f.lines())...) })
	method("__next__()", func(f *textFile, _ []Value) Value { it := f.lines(); return it.orStop(it.next()) })
	method("write(text)", func(f *textFile, a []Value) Value { f.write(asString(a[0])); return Int(length(a[0])) })
	method("writelines(lines)", func(f *textFile, a []Value) Value { f.write(asString(joinStrings("", collect(a[0])))); return None })
	method("flush()", func(f *textFile, _ []Value) Value {
		if buffered, ok := f.writer.(interface{ Flush() error }); ok {
			check(buffered.Flush())
		}
		return None
	})
	for _, header := range []string{"close()", "__exit__(*exception)"} {
		method(header, func(f *textFile, _ []Value) Value { f.close(); return None })
	}
	for _, header := range []string{"__enter__()", "__iter__()"} {
		fileClass.define(header, func(a []Value) Value { return a[0] })
	}
	fileClass.defineGetter("name", func(f Value) Value { return Str(stateOf[*textFile](f).name) })
	fileClass.defineGetter("closed", func(f Value) Value { return Bool(stateOf[*textFile](f).closed) })
}
