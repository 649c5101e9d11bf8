// Package icon draws eternego's ring, for the installed panel and the desktop companion.
package icon

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"strconv"
	"strings"
)

// Look is how the ring is drawn. Colours are #rrggbb.
type Look struct {
	Ground, Ring string
	Dot          string // in a corner, if there is to be one
	Maskable     bool   // the ground fills the square, for a system that cuts its own shape
	Hard         bool   // no pixel is partly transparent
}

// PNG draws a square of that many pixels.
func (l Look) PNG(size int) []byte {
	picture := image.NewNRGBA(image.Rect(0, 0, size, size))
	ground, ring, dot, radius := parse(l.Ground), parse(l.Ring), parse(l.Dot), 0.27
	if l.Maskable {
		radius = 0.22
	}
	// cover is how much of a pixel lies in a shape whose edge is that far away.
	cover := func(distance float64) float64 { return min(1, max(0, 0.5-distance*float64(size))) }
	for i := range size * size {
		x, y := (float64(i%size)+0.5)/float64(size)-0.5, (float64(i/size)+0.5)/float64(size)-0.5
		pixel := mix(ground, ring, cover(math.Abs(math.Hypot(x, y)-radius)-radius/4))
		if fromDot := math.Hypot(x-0.24, y+0.24); l.Dot != "" {
			pixel = mix(mix(pixel, ground, cover(fromDot-0.27)), dot, cover(fromDot-0.19))
		}
		tile := cover(math.Hypot(max(0, math.Abs(x)-0.28), max(0, math.Abs(y)-0.28)) - 0.22)
		if l.Maskable {
			tile = 1
		} else if l.Hard {
			tile = math.Round(tile)
		}
		pixel.A = uint8(255 * tile)
		picture.SetNRGBA(i%size, i/size, pixel)
	}
	var out bytes.Buffer
	_ = png.Encode(&out, picture) // a buffer takes everything
	return out.Bytes()
}

func parse(hex string) color.NRGBA {
	n, _ := strconv.ParseUint(strings.TrimPrefix(hex, "#"), 16, 24) // what is no colour is black
	return color.NRGBA{R: uint8(n >> 16), G: uint8(n >> 8), B: uint8(n)}
}

func mix(under, over color.NRGBA, share float64) color.NRGBA {
	blend := func(a, b uint8) uint8 { return uint8(math.Round(float64(a)*(1-share) + float64(b)*share)) }
	return color.NRGBA{R: blend(under.R, over.R), G: blend(under.G, over.G), B: blend(under.B, over.B)}
}
