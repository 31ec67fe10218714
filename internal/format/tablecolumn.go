package format

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"
)

// tableColumn gathers the cells of a column in the narrowest form that holds them all: bool, int64, float64 or text.
type tableColumn struct {
	number   int // from 1
	integers []int64
	floats   []float64 // takes the place of integers
	reals    realColumn
	counts   [cellWord + 1]int
	// missing and word describe the first such cell; misread is the first number that could not be taken.
	missing, word, misread error
	inexact                error // the first integer that a float64 would round
	quotedEmpty            bool
	// texts has each cell after its length, unless numbers alone are wanted.
	texts     []byte
	keepsText bool
}

func isInteger(text []byte) bool {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		text = text[1:]
	} else if hasPrefix(text, "\u2212") {
		text = text[len("\u2212"):]
	}
	for _, c := range text {
		if c-'0' > 9 {
			return false
		}
	}
	return len(text) > 0
}

func (c *tableColumn) add(item cell, lineNumber int) {
	if c.keepsText {
		var length [binary.MaxVarintLen64]byte
		c.texts = extend(extend(c.texts, binary.AppendUvarint(length[:0], uint64(len(item.text)))...), item.text...)
	}
	if c.word != nil {
		return
	}
	text, kind := bytes.TrimSpace(item.text), cellNumber
	if isInteger(text) {
		c.addDigits(text, lineNumber)
	} else if value, err := c.reals.parse(text, lineNumber); err == nil {
		c.addFloat(value)
	} else {
		switch kind = kindOf(text); kind {
		case cellNumber:
			if c.addFloat(0); !isNumber(text) {
				err = errorAt(lineNumber, "%s in column %d is formatted for display; write a plain number, or an apostrophe before text", excerpt(text), c.number)
			}
			keepFirst(&c.misread, err)
		case cellBool:
			c.addInteger(map[bool]int64{true: 1}[text[0]|0x20 == 't'])
		case cellMissing:
			c.addFloat(math.NaN())
			if c.quotedEmpty = c.quotedEmpty || item.quoted && len(text) == 0; c.missing == nil {
				c.missing = errorAt(lineNumber, "column %d has no value, only %s; fill it in, or use read_table, which gives NaN", c.number, excerpt(text))
			}
		default:
			c.word = errorAt(lineNumber, "%s in column %d is not a number; read_table reads columns of text", excerpt(text), c.number)
		}
	}
	c.counts[kind]++
}

func keepFirst(first *error, err error) {
	if *first == nil {
		*first = err
	}
}

func (c *tableColumn) addDigits(text []byte, lineNumber int) {
	if hasPrefix(text, "\u2212") {
		text = append([]byte{'-'}, text[len("\u2212"):]...)
	}
	value, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil {
		c.word = errorAt(lineNumber, "%s in column %d does not fit in int64; write it with a decimal point, or use read_table, which gives text", excerpt(text), c.number)
		return
	}
	if wide := float64(value); c.inexact == nil && (wide >= math.MaxInt64 || int64(wide) != value) {
		c.inexact = errorAt(lineNumber, "%d in column %d would be rounded among floats; use read_table, which keeps its digits", value, c.number)
	}
	c.addInteger(value)
}

func (c *tableColumn) addInteger(value int64) {
	if c.floats != nil {
		c.floats = appendDoubling(c.floats, float64(value))
	} else {
		c.integers = appendDoubling(c.integers, value)
	}
}

func (c *tableColumn) addFloat(value float64) {
	if c.floats == nil {
		need[float64](len(c.integers))
		c.floats, c.integers = convert[float64](c.integers), nil
	}
	c.floats = appendDoubling(c.floats, value)
}

// isText reports whether numbers would lose something that the cells say.
func (c *tableColumn) isText() bool {
	return c.word != nil || c.floats != nil && c.inexact != nil || c.quotedEmpty && c.counts[cellNumber]+c.counts[cellBool] == 0 && c.keepsText
}

func (c *tableColumn) isBool() bool {
	return c.counts[cellBool] > 0 && c.counts[cellBool] == len(c.integers)
}

// numbersRows reports whether the column numbers its rows, from 0 as pandas does or from 1 as R does.
func (c *tableColumn) numbersRows() bool {
	for i, value := range c.integers {
		if value-int64(i) != c.integers[0] || c.integers[0]>>1 != 0 {
			return false
		}
	}
	return c.word == nil && c.floats == nil
}

// data returns a slice of bool, int64, float64 or string.
func (c *tableColumn) data() any {
	switch {
	case c.isText():
		texts := []string{}
		for rest := c.texts; len(rest) > 0; {
			length, skip := binary.Uvarint(rest)
			texts, rest = appendDoubling(texts, cellString(rest[skip:][:length])), rest[skip+int(length):]
			took(int64(length) + 32)
		}
		return texts
	case c.isBool():
		return truths(c.integers)
	case c.integers != nil:
		return c.integers
	case c.floats != nil:
		return c.floats
	}
	return []float64{}
}

func truths(values []int64) []bool {
	flags := newSlice[bool](len(values))
	for i, value := range values {
		flags[i] = value != 0
	}
	return flags
}

// checkNumbers holds the columns of numbers to one decimal mark, which any of them may settle.
func checkNumbers(columns []*tableColumn, separator byte) (realColumn, error) {
	all, settled := newRealColumn(separator), false
	for _, c := range columns {
		if c.isText() {
			continue
		} else if c.misread != nil {
			return all, c.misread
		}
		if c.reals.mark != 0 {
			if _, err := all.parse(c.reals.first.text, c.reals.first.number); err != nil {
				return all, err
			}
			settled = settled || c.reals.finish() == nil
		}
	}
	if settled {
		return all, nil
	}
	return all, all.finish()
}
