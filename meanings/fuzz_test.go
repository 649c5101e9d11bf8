package meanings

import "testing"

func FuzzEval(f *testing.F) {
	f.Add(`{"task_id":"a","score":0.4,"skill_files_used":["x.md"],"role":"user","content":"hi"}` + "\n" + `{"task_id":7,"error":true}`)
	f.Add(`[{"task_id":"a","score":"1"}]`)
	f.Fuzz(func(t *testing.T, text string) {
		tasks, _, _ := ParseEval(text)
		for _, task := range tasks {
			if !(task.Score >= 0 && task.Score <= 1) {
				t.Errorf("a task has the score %v", task.Score)
			}
		}
	})
}
