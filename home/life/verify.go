package life

import "eternego/home/sqlite"

// Verify is Check, and then a reading of the whole file.
func (db *DB) Verify() error {
	if err := db.Check(); err != nil {
		return err
	}
	if err := sqlite.Verify(db.file.Path); err != nil {
		return db.file.Unusable(err)
	}
	return nil
}
