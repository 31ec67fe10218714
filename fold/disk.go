package fold

import (
	"cmp"
	"context"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/graphfold/graphfold/internal/diskarray"
	"github.com/graphfold/graphfold/internal/driver"
	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/internal/rt"
)

// A Budget, in Options, keeps work inside Bytes of memory, and the rest in the folder Dir. Make one with NewBudget, and do not copy it.
type Budget = driver.Budget

// NewBudget returns a budget of so many bytes. What does not fit goes to nameless files in spillDir, or for "" in $TMPDIR or /var/tmp.
func NewBudget(bytes int64, spillDir string) (*Budget, error) {
	if bytes <= 0 {
		return nil, placed(fault.Value("a memory budget must be positive, not %d bytes", bytes))
	}
	if spillDir == "" {
		return &Budget{Bytes: bytes}, nil
	}
	info, err := os.Stat(spillDir)
	if err != nil {
		return nil, err
	}
	if err = syscall.ENOTDIR; info.IsDir() {
		err = unix.Access(spillDir, unix.W_OK|unix.X_OK)
	}
	if err != nil {
		return nil, &os.PathError{Op: "spill to", Path: spillDir, Err: err}
	}
	spillDir, err = filepath.Abs(spillDir)
	return &Budget{Bytes: bytes, Dir: spillDir}, err
}

var sizeText = regexp.MustCompile(`^(\d+\.?\d*|\.\d+) ?(?:b?|([kmgt])(b|ib?)?)$`)

// ParseSize reads a count of bytes such as "4096", "512MiB", "2GB" or "1.5G". KB, MB, GB and TB are powers of 1000, and the others of 1024.
func ParseSize(text string) (int64, error) {
	parts := sizeText.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if parts == nil {
		return 0, placed(fault.Value(`%q is not a size; write one such as "512MiB", "2GB" or "1.5G"`, text))
	}
	size, _ := strconv.ParseFloat(parts[1], 64) // Too many digits give infinity.
	if unit := parts[2]; unit != "" {
		base := 1024.0
		if parts[3] == "b" {
			base = 1000
		}
		size = math.Round(size * math.Pow(base, float64(1+strings.Index("kmgt", unit))))
	}
	if size < 1 || size > 1<<62 || size != math.Trunc(size) {
		return 0, placed(fault.Value("the size %q must be a whole number of bytes, from 1 to 2^62", text))
	}
	return int64(size), nil
}

// OpenNPY returns the tensor of an uncompressed .npy file, which is read as it is needed. The file may be replaced or removed
// meanwhile, but a change to its bytes is an error. Package dataio does this by itself for a large file.
func OpenNPY(path string) *Tensor {
	array, err := diskarray.Open(path)
	if err != nil {
		return wrap(nil, err)
	}
	return fromArray(array)
}

func fromArray(a diskarray.Array) *Tensor {
	t := typeOf(cmp.Or(partOf[a.DType], a.DType), a.Shape)
	re := wrap(expr.FromBuffer(t, a.Data), expr.CheckType(t))
	if a.Imag == nil || re.err != nil {
		return re
	}
	return &Tensor{node: re.node, imag: wrap(expr.FromBuffer(t, a.Imag), nil).node}
}

// array computes a tensor and returns its value, which stays on disk if it is there.
func (t *Tensor) array(ctx context.Context) (diskarray.Array, error) {
	if err := t.observe(ctx, driver.Prepare); err != nil {
		return diskarray.Array{}, err
	}
	a := diskarray.Array{DType: t.DType(), Shape: t.Shape(), Data: t.node.State().Data}
	if t.isComplex() {
		a.Imag = t.imag.State().Data
	}
	return a, nil
}

// saveNPY computes a tensor and writes it a piece at a time, as dataio.Save does, under any name.
func (t *Tensor) saveNPY(ctx context.Context, path string) error {
	array, err := t.array(ctx)
	if err != nil {
		return err
	}
	return placed(diskarray.Save(ctx, driver.BudgetOf(ctx, t.nodes()...), path, array))
}

// excerpt computes a tensor, and returns a vector of count of its elements, from first on in row-major order.
// No more than those is read from disk, and no gradient flows through it.
func (t *Tensor) excerpt(ctx context.Context, first, count int) *Tensor {
	a, err := t.array(ctx)
	if err != nil {
		return Failed(err)
	}
	if all := t.node.Shape.Elements(); first < 0 || count < 0 || int64(first) > all-int64(count) {
		return wrap(nil, fault.Index("%d elements from %d on are outside a tensor of %d", count, first, all))
	}
	width := t.node.DType.Bytes()
	for _, part := range []**rt.Buffer{&a.Data, &a.Imag} {
		if whole := *part; whole != nil && err == nil {
			if *part, err = rt.Alloc(int64(count) * width); err == nil {
				_, err = whole.ReadAt((*part).Bytes(), int64(first)*width)
			}
		}
	}
	if err != nil {
		return wrap(nil, err)
	}
	a.Shape = []int{count}
	return fromArray(a)
}
