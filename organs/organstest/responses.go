package organstest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"eternego/organs"
)

type responsesRequest struct {
	Store   *bool
	Include []string
	Limit   *int `json:"max_output_tokens"`
	Input   []struct {
		Type, Role, ID, Name, Arguments string
		Content                         json.RawMessage
		Summary                         []struct{ Text string }
		Output                          *string
		CallID                          string `json:"call_id"`
		Encrypted                       string `json:"encrypted_content"`
	}
	Tools []struct {
		function
		Strict *bool
	}
	ToolChoice string `json:"tool_choice"`
	Text       struct {
		Format struct {
			Schema json.RawMessage
			Strict bool
		}
	}
}

func (m *Model) hearResponses(request *responsesRequest, heard *Heard) (err error) {
	heard.SpeakOnly, heard.Schema = request.ToolChoice == "none", request.Text.Format.Schema
	if request.Limit != nil {
		heard.MaxTokens = *request.Limit
	}
	switch {
	case request.Store == nil || *request.Store:
		return errors.New("the conversation would have been stored")
	case request.Limit != nil && *request.Limit < 16:
		return errors.New("invalid 'max_output_tokens': integer below minimum value")
	case m.Habit == Thoughtless && len(request.Include) > 0:
		return refusal("Encrypted content is not supported with this model.")
	case request.Text.Format.Strict && !strings.Contains(string(heard.Schema), `"additionalProperties":false`):
		return refusal("Invalid schema for response_format 'answer': 'additionalProperties' is required to be supplied and to be false.")
	}
	for _, tool := range request.Tools {
		if heard.Tools = append(heard.Tools, tool.tool()); tool.Strict == nil {
			return errors.New("a tool would have been made strict")
		}
	}
	reasoned := false
	for i, item := range request.Input {
		if strings.HasSuffix(item.ID, "_reasoned") && !reasoned {
			err = errors.Join(err, fmt.Errorf("item '%s' was provided without its required 'reasoning' item", item.ID))
		}
		if item.CallID != "" && len(item.CallID) > 64 {
			err = errors.Join(err, errors.New("invalid 'call_id': string too long"))
		}
		switch item.Type {
		case "reasoning":
			reasoned = true
			err = errors.Join(err, m.verify(openAI, item.Encrypted, item.Summary, "The encrypted content could not be verified."))
		case "function_call":
			if len(heard.Messages) == 0 || heard.Last().Role != organs.Assistant {
				heard.Messages = append(heard.Messages, organs.Message{Role: organs.Assistant})
			}
			last := &heard.Messages[len(heard.Messages)-1]
			last.Calls = append(last.Calls, organs.Call{ID: item.CallID, Name: item.Name, Args: json.RawMessage(item.Arguments)})
		case "function_call_output":
			if reasoned = false; item.Output == nil {
				return errors.New("missing required parameter: 'output'")
			}
			heard.Messages = append(heard.Messages, organs.Message{Role: organs.Result, Text: *item.Output, Answers: organs.Call{ID: item.CallID}})
		default:
			text := "input_text"
			if reasoned = reasoned && item.Role == "assistant"; item.Role == "assistant" {
				text = "output_text"
			}
			message, bad := openAIContent(item.Content, text, "input_image")
			if message.Role, err = organs.Role(item.Role), errors.Join(err, bad); i == 0 && item.Role == "system" {
				heard.System = message.Text
			} else {
				heard.Messages = append(heard.Messages, message)
			}
		}
	}
	return err
}

func (m *Model) respond(w http.ResponseWriter, r *http.Request) {
	var request responsesRequest
	heard, ok := m.read(w, r, &request)
	if !ok {
		return
	}
	answer, ok := m.decide(w, r, &heard, m.hearResponses(&request, &heard))
	if !ok {
		return
	}
	emit(w, object{"type": "response.created", "response": object{"status": "in_progress", "error": nil}})
	output, id := []object{}, digest(heard.Body)
	if answer.thinks() {
		emit(w, object{"type": "response.reasoning_summary_text.delta", "delta": answer.Thinking})
		item := object{"type": "reasoning", "id": "rs_" + id, "summary": []object{{"type": "summary_text", "text": answer.Thinking}}}
		if slices.Contains(request.Include, "reasoning.encrypted_content") {
			item["encrypted_content"] = m.sign(openAI, answer.Signature, []struct{ Text string }{{answer.Thinking}})
		}
		output, id = append(output, item), id+"_reasoned"
	}
	for _, chunk := range answer.Chunks {
		emit(w, object{"type": "response.output_text.delta", "delta": chunk})
	}
	if !goesOn(w, r, answer) {
		return
	}
	if text := strings.Join(answer.Chunks, ""); text != "" {
		content := []object{{"type": "output_text", "text": text, "annotations": []any{}}}
		output = append(output, object{"type": "message", "id": "msg_" + id, "role": "assistant", "status": "completed", "content": content})
	}
	for i, call := range answer.Calls {
		emit(w, object{"type": "response.function_call_arguments.delta", "delta": string(call.Args)})
		output = append(output, object{"type": "function_call", "id": fmt.Sprint("fc_", i, id), "call_id": call.ID, "name": call.Name, "arguments": string(call.Args)})
	}
	response := object{"status": "completed", "output": output, "usage": object{
		"input_tokens": len(heard.Body) / 4, "output_tokens": m.stated(answer), "total_tokens": len(heard.Body)/4 + answer.output(),
		"input_tokens_details": object{"cached_tokens": answer.Cached, "cache_write_tokens": answer.Written},
	}}
	if answer.Cut {
		response["status"], response["incomplete_details"] = "incomplete", object{"reason": "max_output_tokens"}
	} else if answer.Declined {
		response["status"], response["incomplete_details"] = "incomplete", object{"reason": "content_filter"}
	}
	emit(w, object{"type": fmt.Sprint("response.", response["status"]), "response": response})
}
