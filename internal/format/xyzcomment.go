package format

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// xyzColumns says where the fields of an atom are.
type xyzColumns struct {
	species, position int // species is -1 if absent
	width             int // 0 if any further columns are allowed
}

var (
	// xyzPair matches key=value, or a quoted text, within which nothing is a key.
	xyzPair = regexp.MustCompile(`("[^"=]*"|[^\s="]+)\s*=\s*("(?:[^"\\]|\\.)*"|'[^']*'|\{[^}]*\}|\[(?:[^\[\]]|\[[^\]]*\])*\]|\S*)|"[^"]*"`)
	xyzKey  = regexp.MustCompile(`(?i)\b(lattice|properties|pbc)\s*=`)
)

func mentionsXYZKey(l line) bool { return xyzKey.Match(l.text) }

// parseXYZComment sets the cell and periodicity that an extended XYZ comment
// gives, and returns its columns, or nil. Any other text is only a comment.
func parseXYZComment(l line, points *Points) (columns *xyzColumns, err error) {
	seen := map[string]bool{}
	for _, match := range xyzPair.FindAllStringSubmatch(string(l.text), -1) {
		spelling, value := strings.Trim(match[1], `"#,;`), match[2]
		items := strings.FieldsFunc(value, func(c rune) bool { return strings.ContainsRune(" \t,\"'{}[]", c) })
		key := strings.ToLower(spelling)
		switch {
		case spelling == "Lattice" || key == "lattice" && len(items) > 1: // and not prose such as "lattice = fcc"
			points.Cell, err = parseLattice(items)
		case key == "pbc":
			points.PBC, err = parsePBC(items)
		case spelling == "Properties" || key == "properties" && strings.Contains(value, ":"):
			columns, err = parseProperties(strings.Join(items, ""))
		default:
			continue
		}
		if err == nil && seen[key] {
			err = errors.New("is given twice")
		}
		if seen[key] = true; err != nil {
			return nil, errorAt(l.number, "%s=%s %v", spelling, excerpt([]byte(strings.Trim(value, `"`))), err)
		}
	}
	if points.Cell != nil && points.PBC == nil {
		points.PBC = []bool{true, true, true}
	}
	return columns, nil
}

func parseLattice(items []string) ([]float64, error) {
	if len(items) != 9 {
		return nil, errors.New("must be 9 numbers in quotes, with decimal points")
	}
	cell := make([]float64, len(items))
	for i, item := range items {
		var err error
		if cell[i], err = parseReal([]byte(item)); err != nil || math.IsNaN(cell[i]) || math.IsInf(cell[i], 0) {
			return nil, fmt.Errorf("has %s, which is not a finite number", excerpt([]byte(item)))
		}
	}
	return cell, nil
}

func parsePBC(items []string) ([]bool, error) {
	flags := make([]bool, len(items))
	var err error
	for i := 0; i < len(items) && err == nil; i++ {
		flags[i], err = strconv.ParseBool(items[i])
	}
	if err != nil || len(flags) != 3 {
		return nil, errors.New("must be 3 of T and F, in quotes")
	}
	return flags, nil
}

// parseProperties reads a list of name:type:count. Atomic numbers stand in for missing species.
func parseProperties(text string) (*xyzColumns, error) {
	errShape := errors.New("must be a list of name:type:count, with the types S, R, I and L")
	parts := strings.Split(text, ":")
	if len(parts)%3 != 0 {
		return nil, errShape
	}
	c := &xyzColumns{species: -1, position: -1}
	for ; len(parts) > 0; parts = parts[3:] {
		count, err := strconv.Atoi(parts[2])
		if err != nil || count < 1 || count > maxLineLength || len(parts[1]) != 1 || !strings.ContainsAny(parts[1], "SRILsril") {
			return nil, errShape
		}
		switch name := strings.ToLower(parts[0]); {
		case (name == "pos" || name == "positions" && c.position < 0) && count == 3:
			c.position = c.width
		case (name == "species" || (name == "z" || name == "numbers") && c.species < 0) && count == 1:
			c.species = c.width
		}
		c.width += count
	}
	if c.position < 0 {
		return nil, errors.New("has no pos:R:3")
	}
	return c, nil
}
