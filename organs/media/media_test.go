package media

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"eternego/organs"
	model "eternego/organs/organstest"
)

func unconfined(program *exec.Cmd, _ string) (func(), error) { return func() {}, program.Start() }

// ask sends one message through Fitted, and returns what reached the model.
func ask(t *testing.T, script model.Script, job organs.Job, text string, data []byte) (organs.Reply, []model.Heard, error) {
	t.Helper()
	fake := model.New(script)
	organ, _ := fake.Open(organs.Config{})
	request := organs.Say("", text)
	if request.Job = job; data != nil {
		request.Messages[0].Media = []organs.Media{{Type: "wrong/type", Data: data}}
	}
	reply, err := Fitted(organ, unconfined).Ask(t.Context(), request, organs.Unheard)
	if data != nil && !bytes.Equal(request.Messages[0].Media[0].Data, data) {
		t.Error("the caller's request was changed")
	}
	return reply, fake.Heard(), err
}

func seen(t *testing.T, data []byte) (organs.Media, image.Image) {
	t.Helper()
	_, heard, err := ask(t, model.InOrder(), organs.Think, "?", data)
	if err != nil {
		t.Fatal(err)
	}
	got := heard[0].Last().Media[0]
	picture, name, err := image.Decode(bytes.NewReader(got.Data))
	if err != nil || got.Type != "image/"+name || name != "png" && name != "jpeg" || len(got.Data)*4/3 > 5_000_000 {
		t.Fatalf("the Eye got %d bytes of %s as %s: %v", len(got.Data), name, got.Type, err)
	}
	return got, picture
}

// cornered is white, with its top left quarter red.
func cornered(width, height int) *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.Draw(picture, picture.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(picture, image.Rect(0, 0, width/2, height/2), image.NewUniform(color.RGBA{255, 0, 0, 255}), image.Point{}, draw.Src)
	return picture
}

func redCorner(picture image.Image) (found string) {
	size := picture.Bounds().Size()
	for i, name := range []string{"top left", "top right", "bottom left", "bottom right"} {
		if r, g, _, _ := picture.At(size.X/4+i%2*size.X/2, size.Y/4+i/2*size.Y/2).RGBA(); r > 0xc000 && g < 0x4000 {
			found += name
		}
	}
	return found
}

func saved(encode func(io.Writer, image.Image) error, picture image.Image) []byte {
	var out bytes.Buffer
	_ = encode(&out, picture)
	return out.Bytes()
}

func asJPEG(w io.Writer, picture image.Image) error { return jpeg.Encode(w, picture, nil) }

func exif(orientation byte) string {
	return "MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(orientation) + "\x00\x00\x00\x00\x00\x00GPS 38.7N"
}

func withExif(photo []byte, orientation byte) []byte {
	body := exifMark + exif(orientation)
	return slices.Concat(photo[:2], []byte{0xff, 0xe1, 0, byte(len(body) + 2)}, []byte(body), photo[2:])
}

func pngChunk(name, body string) []byte {
	return binary.BigEndian.AppendUint32(append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), name+body...), crc32.ChecksumIEEE([]byte(name+body)))
}

func TestAPictureThatFitsKeepsItsBytes(t *testing.T) {
	for _, data := range [][]byte{saved(png.Encode, cornered(1568, 900)), saved(asJPEG, cornered(640, 480))} {
		if got, _ := seen(t, data); !bytes.Equal(got.Data, data) {
			t.Errorf("a %s was changed", got.Type)
		}
	}
}

func TestEveryFormatArrivesAsPNGOrJPEG(t *testing.T) {
	for name, encode := range map[string]func(io.Writer, image.Image) error{
		"gif":  func(w io.Writer, p image.Image) error { return gif.Encode(w, p, nil) },
		"tiff": func(w io.Writer, p image.Image) error { return tiff.Encode(w, p, nil) },
		"bmp":  bmp.Encode, "png": png.Encode, "jpeg": asJPEG,
	} {
		data := saved(encode, cornered(3301, 401))
		if _, picture := seen(t, data); Type(data) != "image/"+name || picture.Bounds().Size() != image.Pt(1568, 190) || redCorner(picture) != "top left" {
			t.Errorf("%s (%s) became %v, red at %q", name, Type(data), picture.Bounds(), redCorner(picture))
		}
	}
	noise := image.NewRGBA(image.Rect(0, 0, 1500, 1500))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	for i := 3; i < len(noise.Pix); i += 4 {
		noise.Pix[i] = 255
	}
	if got, _ := seen(t, saved(png.Encode, noise)); got.Type != typeJPEG {
		t.Errorf("a PNG too large to send went as %s", got.Type)
	}
}

func TestAPhotoIsTurnedUprightAndLosesItsPlace(t *testing.T) {
	plain := saved(png.Encode, cornered(80, 40))
	for i, want := range []string{"top left", "top right", "bottom right", "bottom left", "top left", "top right", "bottom right", "bottom left"} {
		orientation := byte(i + 1)
		for _, data := range [][]byte{withExif(saved(asJPEG, cornered(80, 40)), orientation), slices.Concat(plain[:33], pngChunk("eXIf", exif(orientation)), plain[33:])} {
			got, picture := seen(t, data)
			if redCorner(picture) != want || picture.Bounds().Dx() != map[bool]int{false: 80, true: 40}[orientation > 4] || bytes.Contains(got.Data, []byte("GPS")) {
				t.Errorf("%s with orientation %d: %v, red at %q, want %q and no place", got.Type, orientation, picture.Bounds(), redCorner(picture), want)
			}
		}
	}
	for _, data := range [][]byte{append(saved(asJPEG, cornered(8, 8)), "GPS"...), slices.Concat(plain[:33], pngChunk("iTXt", "GPS"), plain[33:])} {
		if got, _ := seen(t, data); bytes.Contains(got.Data, []byte("GPS")) {
			t.Errorf("a %s kept its tags", got.Type)
		}
	}
}

func TestWhatIsOnATransparentGroundStaysVisible(t *testing.T) {
	for _, ink := range []color.Gray{{0}, {255}} {
		logo := image.NewNRGBA(image.Rect(0, 0, 20, 20))
		draw.Draw(logo, image.Rect(0, 0, 10, 10), image.NewUniform(ink), image.Point{}, draw.Src)
		_, picture := seen(t, saved(png.Encode, logo))
		ground, _, _, alpha := picture.At(15, 15).RGBA()
		if contrast := int(ground>>8) - int(ink.Y); alpha != 0xffff || max(contrast, -contrast) < 128 {
			t.Errorf("ink %d is on a ground of %d", ink.Y, ground>>8)
		}
	}
}

func TestWhatCannotBeFittedReachesNoModel(t *testing.T) {
	t.Setenv("PATH", "")
	whole := saved(png.Encode, cornered(80, 40))
	bomb := slices.Concat(whole[:8], pngChunk("IHDR", "\x00\x00\xc3\x50\x00\x00\xc3\x50\x08\x02\x00\x00\x00"), whole[33:])
	for _, each := range []struct {
		job  organs.Job
		data []byte
		says string
	}{
		{organs.Think, bomb, "50000 by 50000 pixels"},
		{organs.Think, whole[:60], "damaged"},
		{organs.Think, []byte("<svg/>"), "not a picture"},
		{organs.Think, []byte("\x00\x00\x00\x18ftypheic\x00\x00\x00\x14ispe\x00\x00\x00\x00\x00\x00\xc3\x50\x00\x00\xc3\x50"), "50000 by 50000 pixels"},
		{organs.Think, []byte("\x00\x00\x00\x18ftypheic"), "ffmpeg"},
		{organs.Listen, whole, "not a recording"},
		{organs.Listen, []byte("#!AMR\n"), "ffmpeg"},
	} {
		if _, heard, err := ask(t, nil, each.job, "?", each.data); !errors.Is(err, organs.ErrUnable) || !strings.Contains(err.Error(), each.says) || len(heard) > 0 {
			t.Errorf("got %v, want %q", err, each.says)
		}
	}
}

func TestTypeGoesByBytes(t *testing.T) {
	for data, want := range map[string]string{
		"": Text, "BMW makes cars": Text, "ID3 is a tag": Text, "<html><script>": Text, "\xff\xfeh\x00i\x00": Text, "caf\xe9": Text,
		"%PDF-1.7\n": "application/pdf", "PK\x03\x04\x14\x00": Unknown, "OggS\x00\x02": "audio/ogg", "fLaC\x00": "audio/flac", "ID3\x04\x00": typeMP3,
		"\xff\xfb\x90\x64": typeMP3, "\x00\x00\x00\x1cftypM4A ": "audio/mp4", "\x00\x00\x00\x1cftypisom": "video/mp4", "RIFF\x00\x00\x00\x00WEBPVP8 ": "image/webp",
		"\x1a\x45\xdf\xa3webm\x00A_OPUS": "audio/webm", "\x1a\x45\xdf\xa3webm\x00V_VP9": "video/webm",
	} {
		if got := Type([]byte(data)); got != want {
			t.Errorf("Type(%q) = %s, want %s", data, got, want)
		}
	}
}

func TestALongRecordingIsHeardInPartsWithoutFFmpeg(t *testing.T) {
	if t.Setenv("PATH", ""); findFFmpeg() != "" {
		t.Skip("this machine has an ffmpeg that cannot be hidden")
	}
	samples := make([]byte, 16*60*second)
	_, _ = rand.NewChaCha8([32]byte{}).Read(samples)
	mp3 := bytes.Repeat(append([]byte("\xff\xfb\x90\x64"), make([]byte, 413)...), 40_000)
	for _, each := range []struct {
		file, sound []byte
		of          func([]byte) []byte
	}{{wav([]byte(plainWAV), samples).Data, samples, func(piece []byte) []byte { return chunk(piece, "data") }}, {mp3, mp3, slices.Clone[[]byte]}} {
		reply, heard, err := ask(t, model.InOrder(model.Say("one"), model.Say("two"), model.Say("three")), organs.Listen, "", each.file)
		var all []byte
		for _, h := range heard {
			piece := h.Last().Media[0]
			if all = append(all, each.of(piece.Data)...); len(piece.Data) > soundBytes || Type(piece.Data) != Type(each.file) || piece.Type != Type(each.file) {
				t.Errorf("a part is %d bytes of %s", len(piece.Data), Type(piece.Data))
			}
		}
		if err != nil || reply.Text != "one\ntwo\nthree" || !bytes.Equal(all, each.sound) {
			t.Errorf("%s: %q, %v; %d of %d bytes were heard", Type(each.file), reply.Text, err, len(all), len(each.sound))
		}
	}
}

func FuzzHeaders(f *testing.F) {
	f.Add(withExif(saved(asJPEG, cornered(8, 8)), 6))
	f.Add(saved(png.Encode, cornered(8, 8)))
	f.Add(wav([]byte(plainWAV), make([]byte, 64)).Data)
	f.Add([]byte(exif(3)))
	f.Add([]byte("RIFF\x00\x00\x00\x00WEBPVP8XEXIF"))
	f.Fuzz(func(t *testing.T, data []byte) {
		block, _ := metadata(Type(data), data)
		orientation(block)
		largestExtent(data)
		_ = cutWAV(data, func(piece organs.Media) error {
			if len(piece.Data) > len(data)+44 {
				t.Errorf("a part of %d bytes came of %d", len(piece.Data), len(data))
			}
			return nil
		})
	})
}
