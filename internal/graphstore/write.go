package graphstore

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/graphfold/graphfold/internal/diskarray"
	"github.com/graphfold/graphfold/internal/draft"
	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/internal/relation"
	"github.com/graphfold/graphfold/internal/rt"
)

// Write makes a store, or replaces one, within a budget that may be nil. Whatever goes wrong, the path has the old store or the new.
// A progress function, if given, hears of the bytes as they are written.
func Write(ctx context.Context, budget *rt.Budget, path string, s Store, progress func(done, total int64)) error {
	w, err := planned(s)
	if err != nil {
		return err
	}
	return replaceFolder(path, func(dir string) error {
		if err := w.writeArrays(ctx, budget, dir, progress); err != nil {
			return err
		}
		summary, err := s.Graph.Summarize(ctx, w.outDegrees)
		if err != nil {
			return err
		}
		w.MaxInDegree, w.MaxOutDegree, w.NearSources = summary.MaxInDegree, summary.MaxOutDegree, summary.NearSources
		text, err := w.encode()
		if err == nil && len(text) > maxManifest {
			err = fault.Value("the names of the fields take more than the %d bytes of a manifest", maxManifest)
		}
		if err == nil {
			err = draft.Create(filepath.Join(dir, manifestFile), 0o666, func(file io.Writer) error { _, err := file.Write(text); return err })
		}
		return cmp.Or(err, ctx.Err())
	})
}

type writer struct {
	manifest
	// data has the contents of each of the Arrays.
	data       []*rt.Buffer
	outDegrees *rt.Buffer
}

func (w *writer) add(entry arrayEntry, data *rt.Buffer) {
	w.Arrays, w.data = append(w.Arrays, entry), append(w.data, data)
}

func planned(s Store) (*writer, error) {
	g, dtype := s.Graph, indexDType(s.Graph.Wide)
	w := &writer{outDegrees: g.LazyOutDegree()}
	w.manifest = manifest{identity: identity{formatName, version}, NumSrc: g.NumSrc, NumDst: g.NumDst, NumEdges: g.NumEdges, Fields: []fieldEntry{}}
	w.add(vector(offsetsFile, dtype, g.NumDst+1), g.Offsets)
	w.add(vector(sourcesFile, dtype, g.NumEdges), g.Sources)
	if g.Order != nil {
		w.add(vector(orderFile, dtype, g.NumEdges), g.Order)
	}
	w.add(vector(outDegreeFile, "int64", g.NumSrc), w.outDegrees)
	if s.Names != nil {
		w.add(vector(namesFile, namesDType, s.Names.Size()), s.Names)
	}
	return w, w.addFields(g, s.Fields)
}

// addFields writes an array once, however many fields have it.
func (w *writer) addFields(g *relation.Stored, fields []Field) error {
	var distinct []diskarray.Array
	for _, f := range fields {
		if err := f.check(g); err != nil {
			return err
		} else if !utf8.ValidString(f.Name) {
			return fault.Value("the field name %q is not UTF-8", f.Name)
		}
		at := slices.IndexFunc(distinct, func(a diskarray.Array) bool {
			return a.Data == f.Data && a.Imag == f.Imag && a.DType == f.DType && slices.Equal(a.Shape, f.Shape)
		})
		if at < 0 {
			at, distinct = len(distinct), append(distinct, f.Array)
			w.add(arrayEntry{fmt.Sprintf(fieldFile, at), f.DType.String(), f.Shape}, f.Packed())
		}
		w.Fields = append(w.Fields, fieldEntry{f.Of, f.Name, fmt.Sprintf(fieldFile, at)})
	}
	return nil
}

func (w *writer) writeArrays(ctx context.Context, budget *rt.Budget, dir string, progress func(done, total int64)) error {
	var done, total int64
	for _, data := range w.data {
		total += data.Size()
	}
	var sums []uint32
	for i, entry := range w.Arrays {
		err := create(dir, entry, func(file io.Writer) error {
			return diskarray.Chunks(ctx, budget, w.data[i], func(chunk []byte) error {
				sums = append(sums, crc32.Checksum(chunk, castagnoli))
				if done += int64(len(chunk)); progress != nil {
					progress(done, total)
				}
				_, err := file.Write(chunk)
				return err
			})
		})
		if err != nil {
			return err
		}
	}
	w.Checksums = crc32.Checksum(rt.As[byte](sums), castagnoli)
	return create(dir, vector(checksumsFile, checksumsDType, int64(len(sums))), func(file io.Writer) error {
		_, err := file.Write(rt.As[byte](sums))
		return err
	})
}

func create(dir string, entry arrayEntry, data func(io.Writer) error) error {
	header, _, err := entry.layout()
	if err != nil {
		return fault.Value("an array cannot be stored: %v", err)
	}
	return draft.Create(filepath.Join(dir, entry.File), 0o666, func(file io.Writer) error {
		if _, err := file.Write(header); err != nil {
			return err
		}
		return data(file)
	})
}
