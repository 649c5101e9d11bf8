package media

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"eternego/organs"
	"eternego/organs/aloud"
)

const (
	soundBytes   = 14_000_000 // under 20 MB in base64
	pieceSeconds = 7 * 60     // some models write down no more than ten minutes
	surelyShort  = 500_000    // bytes that no recording of speech stretches to ten minutes
	maxPieces    = 60

	second = 2 * 16_000 // bytes of what ffmpeg is asked for: 16 bits, 16 kHz, one channel
	// plainWAV is the format chunk of that.
	plainWAV = "\x01\x00\x01\x00\x80\x3e\x00\x00\x00\x7d\x00\x00\x02\x00\x10\x00"
)

// pieces calls each with the parts of a recording, in order. One that every Ear takes as it is has one part, its own bytes.
func (f fitted) pieces(ctx context.Context, data []byte, each func(organs.Media) error) error {
	kind := Type(data)
	whole := organs.Media{Type: kind, Data: data}
	fits := formatOf(kind).taken && len(data) <= soundBytes
	switch {
	case !IsSound(kind):
		return unfit("that is not a recording of a kind that she can hear; save it as WAV or MP3")
	case fits && len(data) <= surelyShort:
		return each(whole)
	case findFFmpeg() != "" && fits:
		return f.decoded(ctx, whole, func(piece organs.Media, only bool) error {
			if only {
				piece = whole
			}
			return each(piece)
		})
	case findFFmpeg() != "":
	case kind == typeWAV:
		return cutWAV(data, each)
	case fits:
		return each(whole)
	case kind == typeMP3:
		return cutMP3(data, each)
	case kind == "video/mp4" && len(data) <= soundBytes: // recorders give plain sound the same first bytes
		return each(organs.Media{Type: "audio/mp4", Data: data})
	}
	return f.decoded(ctx, whole, func(piece organs.Media, _ bool) error { return each(piece) })
}

// decoded has ffmpeg make plain WAV of a recording, and cuts that where it is quiet.
func (f fitted) decoded(ctx context.Context, sound organs.Media, each func(piece organs.Media, only bool) error) error {
	var last bytes.Buffer
	only := true
	err := f.ffmpeg(ctx, sound.Type, sound.Data, func(samples io.Reader) error {
		for {
			if _, err := io.CopyN(&last, samples, int64(pieceSeconds*second-last.Len())); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			only = false
			if err := each(wav([]byte(plainWAV), last.Next(pause(last.Bytes()))), false); err != nil {
				return err
			}
		}
	}, "-vn", "-ac", "1", "-ar", "16000", "-f", "s16le")
	if err != nil || !only && last.Len() < second/5 { // an Ear refuses so little
		return err
	}
	return each(wav([]byte(plainWAV), last.Bytes()), only)
}

// pause returns the middle of the quietest fifth of a second in the last twenty seconds, so that no word is cut in two.
func pause(samples []byte) (at int) {
	const span = second / 5
	least := math.MaxInt
	for from := len(samples) - 20*second; from+span <= len(samples); from += span / 2 {
		loudness := 0
		for sample := range slices.Chunk(samples[from:from+span], 2) {
			level := int(int16(binary.LittleEndian.Uint16(sample)))
			loudness += max(level, -level)
		}
		if loudness < least {
			least, at = loudness, from+span/2
		}
	}
	return at
}

func wav(format, samples []byte) organs.Media {
	return organs.Media{Type: typeWAV, Data: aloud.Wave{Format: format, Samples: samples}.File()}
}

func cutWAV(data []byte, each func(organs.Media) error) error {
	wave, _ := aloud.ReadWave(data)
	format, samples := wave.Format, wave.Samples
	if len(format) < 16 || len(format) > 1024 || len(samples) == 0 || binary.LittleEndian.Uint16(format[12:]) == 0 {
		return unfit("the recording is damaged; save it again as WAV or MP3")
	}
	rate, block := int64(binary.LittleEndian.Uint32(format[8:])), int(binary.LittleEndian.Uint16(format[12:]))
	most := int(min(soundBytes-1<<17, max(rate*pieceSeconds, surelyShort)))
	count := (len(samples) + most - 1) / most
	if count == 1 && len(data) <= soundBytes {
		return each(organs.Media{Type: typeWAV, Data: data})
	}
	for piece := range slices.Chunk(samples, (len(samples)/count/block+1)*block) { // equal ones, so that the last is no sliver
		if err := each(wav(format, piece)); err != nil {
			return err
		}
	}
	return nil
}

// frameAt reports whether data begins as a frame of MP3 does.
func frameAt(data []byte) bool {
	return len(data) > 3 && data[0] == 0xff && data[1]&0xe6 == 0xe2 && data[2]>>4 != 0xf && data[2]&0x0c != 0x0c
}

// cutMP3 cuts where a frame seems to begin; a decoder finds its way from there.
func cutMP3(data []byte, each func(organs.Media) error) error {
	size := len(data)/(len(data)/(soundBytes/2)+1) + 1
	for len(data) > 0 {
		end := min(len(data), size)
		for end < min(len(data), soundBytes) && !frameAt(data[end:]) {
			end++
		}
		if err := each(organs.Media{Type: typeMP3, Data: data[:end]}); err != nil {
			return err
		}
		data = data[end:]
	}
	return nil
}
