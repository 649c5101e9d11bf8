package life

import "time"

// Verify is Check, and then a reading of the whole file.
func (db *DB) Verify() error { return db.file.Verify() }

// Explain makes the record a sqlite.Explainer.
func (db *DB) Explain(err error) error { return db.file.Explain(err) }

// Writable says why nothing can be added to the record now, if that is so.
func (db *DB) Writable() error {
	return db.Write(func(tx *Tx) error { return tx.SetMark("written at", time.Now().UnixNano()) })
}
