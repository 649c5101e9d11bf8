package recall

import (
	"cmp"
	"math"
	"slices"
)

// vector is a direction, kept as one signed byte for each dimension.
type vector []byte

func quantize(numbers []float32) vector {
	var largest float64
	for _, x := range numbers {
		largest = max(largest, math.Abs(float64(x)))
	}
	kept := make(vector, len(numbers))
	for i, x := range numbers {
		kept[i] = byte(int8(math.Round(float64(x) / cmp.Or(largest, 1) * math.MaxInt8)))
	}
	return kept
}

// cosine needs other to be of the same size.
func (v vector) cosine(other []float32) float64 {
	var dot, ours, theirs float64
	for i, b := range v {
		x, y := float64(int8(b)), float64(other[i])
		dot, ours, theirs = dot+x*y, ours+x*x, theirs+y*y
	}
	return dot / cmp.Or(math.Sqrt(ours*theirs), 1)
}

// same allows for rounding, which differs between machines and between batches.
func (v vector) same(other []float32) bool { return len(v) == len(other) && v.cosine(other) > 0.98 }

// A sketch is the signs of a vector's first dimensions, a bit each. Sketches are
// small enough to read a whole archive's, and say which vectors are worth reading.
const sketchSize = 48

func appendSketch(to []byte, numbers []float32) []byte {
	var sketch [sketchSize]byte
	for i, x := range numbers[:min(len(numbers), 8*sketchSize)] {
		if x > 0 {
			sketch[i/8] |= 1 << (i % 8)
		}
	}
	return append(to, sketch[:]...)
}

type sketched struct {
	id    int64
	score float32
}

// best keeps the few sketches that come closest to a vector, however many it is offered.
type best struct {
	sums  [sketchSize][256]float32 // what each value of each byte adds to the product with the vector
	most  int
	kept  []sketched
	floor float32
}

func newBest(meant []float32, most int) *best {
	b := &best{most: most, floor: -math.MaxFloat32}
	for i, x := range meant[:min(len(meant), 8*sketchSize)] {
		for value := range 256 {
			if value&(1<<(i%8)) != 0 {
				b.sums[i/8][value] += x
			}
		}
	}
	return b
}

func (b *best) offer(id int64, sketch *[sketchSize]byte) {
	var score float32
	for i, value := range sketch {
		score += b.sums[i][value]
	}
	if score <= b.floor {
		return
	}
	if b.kept = append(b.kept, sketched{id, score}); len(b.kept) == 2*b.most {
		b.trim()
		b.floor = b.kept[b.most-1].score
	}
}

func (b *best) trim() {
	slices.SortFunc(b.kept, func(x, y sketched) int { return cmp.Or(cmp.Compare(y.score, x.score), cmp.Compare(y.id, x.id)) })
	b.kept = b.kept[:min(len(b.kept), b.most)]
}

func (b *best) ids() []int64 {
	b.trim()
	ids := make([]int64, len(b.kept))
	for i, each := range b.kept {
		ids[i] = each.id
	}
	return ids
}
