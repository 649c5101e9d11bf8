package media

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	_ "image/gif" // each of these registers its decoder
	"image/jpeg"
	"image/png"

	_ "golang.org/x/image/bmp"
	scale "golang.org/x/image/draw"
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"

	"eternego/organs"
)

const (
	longestSide  = 1568
	pictureBytes = 3_700_000 // under 5 MB in base64
	maxPixels    = 65_000_000
	maxSide      = 65_535
)

// fitPicture returns an upright, opaque JPEG or PNG with no metadata. One that is that already keeps its bytes.
func (f fitted) fitPicture(ctx context.Context, data []byte) (organs.Media, error) {
	kind := Type(data)
	if !IsPicture(kind) {
		return organs.Media{}, unfit("that is not a picture of a kind that she can see; save it as PNG or JPEG")
	}
	source, err := f.decode(ctx, kind, data)
	if err != nil {
		return organs.Media{}, err
	}
	exif, tagged := metadata(kind, data)
	size := source.Bounds().Size()
	if (kind == typeJPEG || kind == typePNG) && !tagged && max(size.X, size.Y) <= longestSide && len(data) <= pictureBytes && ordinary(source) {
		return organs.Media{Type: kind, Data: data}, nil
	}
	picture := upright(flattened(shrunk(source)), orientation(exif))
	var out bytes.Buffer
	if kind != typeJPEG { // print and screens stay sharp
		if err := png.Encode(&out, picture); err != nil || out.Len() <= pictureBytes/2 {
			return organs.Media{Type: typePNG, Data: out.Bytes()}, err
		}
		out.Reset()
	}
	err = jpeg.Encode(&out, picture, &jpeg.Options{Quality: 88})
	return organs.Media{Type: typeJPEG, Data: out.Bytes()}, err
}

func checkSize(width, height int) error {
	if width > maxSide || height > maxSide || int64(width)*int64(height) > maxPixels {
		return unfit("the picture is %d by %d pixels, and she takes up to %d million, with %d on a side; send a smaller copy", width, height, maxPixels/1_000_000, maxSide)
	}
	return nil
}

// decode looks at the size in the header before it unpacks anything.
func (f fitted) decode(ctx context.Context, kind string, data []byte) (image.Image, error) {
	if formatOf(kind).demuxer == "mov" {
		return f.decodeHEIF(ctx, kind, data)
	}
	var picture image.Image
	header, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err == nil {
		if err := checkSize(header.Width, header.Height); err != nil {
			return nil, err
		}
		picture, _, err = image.Decode(bytes.NewReader(data))
	}
	if err != nil || picture.Bounds().Empty() {
		return nil, unfit("the picture is damaged, or saved in a way that she cannot read (%v); save it again as PNG or JPEG", err)
	}
	return picture, nil
}

func (f fitted) decodeHEIF(ctx context.Context, kind string, data []byte) (image.Image, error) {
	width, height := largestExtent(data)
	if err := checkSize(width, height); err != nil {
		return nil, err
	}
	converted, err := f.convert(ctx, kind, data, "-frames:v", "1", "-c:v", "png", "-compression_level", "1", "-f", "image2pipe")
	if errors.Is(err, ErrUnfit) && kind == "image/heic" {
		return nil, unfit("%v. Only recent versions of ffmpeg read HEIC", err)
	} else if err != nil {
		return nil, err
	}
	picture, err := f.decode(ctx, typePNG, converted)
	if err != nil {
		return nil, err
	}
	// Phones store a photo as tiles, and some versions of ffmpeg give only the first, or put them together wrongly.
	near := func(got, declared int) bool { return got <= declared && got > declared-64 } // it may be cropped from whole blocks
	if size := picture.Bounds().Size(); near(size.X, width) && near(size.Y, height) || near(size.Y, width) && near(size.X, height) {
		return picture, nil
	}
	return nil, unfit("this machine's ffmpeg does not read the whole of that picture (%s); install a newer one, or send the picture as JPEG", kind)
}

// ordinary reports whether a picture is opaque, with eight bits of grey or RGB.
func ordinary(picture image.Image) bool {
	switch picture := picture.(type) {
	case *image.CMYK, *image.Gray16, *image.RGBA64, *image.NRGBA64:
		return false
	case interface{ Opaque() bool }:
		return picture.Opaque()
	}
	return false
}

// shrunk averages whole squares of pixels first, a row at a time, since a filter
// that does it all at once needs several times the memory of the picture.
func shrunk(source image.Image) *image.RGBA {
	bounds := source.Bounds()
	long := max(bounds.Dx(), bounds.Dy())
	step := max(1, long/longestSide)
	coarse := image.NewRGBA(image.Rect(0, 0, (bounds.Dx()+step-1)/step, (bounds.Dy()+step-1)/step))
	row, sums := image.NewRGBA(image.Rect(0, 0, bounds.Dx(), 1)), make([]int, coarse.Stride)
	for y := range bounds.Dy() {
		draw.Draw(row, row.Rect, source, bounds.Min.Add(image.Pt(0, y)), draw.Src)
		for x := range bounds.Dx() {
			sum, pixel := sums[x/step*4:], row.Pix[x*4:]
			for channel := range 4 {
				sum[channel] += int(pixel[channel])
			}
		}
		if rows := y%step + 1; rows == step || y == bounds.Dy()-1 {
			for i, sum := range sums {
				coarse.Pix[y/step*coarse.Stride+i] = uint8(sum / (rows * min(step, bounds.Dx()-i/4*step)))
			}
			clear(sums)
		}
	}
	if long <= longestSide {
		return coarse
	}
	fine := image.NewRGBA(image.Rect(0, 0, max(1, bounds.Dx()*longestSide/long), max(1, bounds.Dy()*longestSide/long)))
	scale.ApproxBiLinear.Scale(fine, fine.Rect, coarse, coarse.Rect, scale.Src, nil)
	return fine
}

// flattened puts a picture on white, or on dark grey if what it shows is itself nearly white.
func flattened(picture *image.RGBA) *image.RGBA {
	if picture.Opaque() {
		return picture
	}
	var light, cover int64
	for i := 0; i < len(picture.Pix); i += 4 {
		light += int64(min(picture.Pix[i], picture.Pix[i+1], picture.Pix[i+2]))
		cover += int64(picture.Pix[i+3])
	}
	ground := color.Gray{Y: 255}
	if light*4 > cover*3 {
		ground.Y = 64
	}
	flat := image.NewRGBA(picture.Rect)
	draw.Draw(flat, flat.Rect, image.NewUniform(ground), image.Point{}, draw.Src)
	draw.Draw(flat, flat.Rect, picture, image.Point{}, draw.Over)
	return flat
}

// upright undoes an EXIF orientation.
func upright(picture *image.RGBA, orientation int) *image.RGBA {
	if orientation < 2 || orientation > 8 {
		return picture
	}
	width, height := picture.Rect.Dx(), picture.Rect.Dy()
	if orientation > 4 {
		width, height = height, width
	}
	turned := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			fromX, fromY := x, y
			if orientation%4 >= 2 { // 2, 3, 6 and 7
				fromX = width - 1 - x
			}
			if (orientation-1)%4 >= 2 { // 3, 4, 7 and 8
				fromY = height - 1 - y
			}
			if orientation > 4 {
				fromX, fromY = fromY, fromX
			}
			turned.SetRGBA(x, y, picture.RGBAAt(fromX, fromY))
		}
	}
	return turned
}
