// Solves a board, checks two moves on it, and solves the boards of a file on one stream.
//
//	examples/go/build /tmp/client
//	sudokud serve &
//	/tmp/client examples/puzzles.txt [HOST:PORT]
//
// The file's solutions go to standard output, and everything else to standard error.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"time"

	"google.golang.org/grpc"

	pb "sudokud.invalid/sudoku/v1"
)

const puzzle = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79"

// A message costs more than a board, so a request holds many.
const boardsPerRequest = 1000

func solve(ctx context.Context, client pb.SudokuServiceClient) error {
	response, err := client.Solve(ctx, &pb.SolveRequest{Board: &pb.Board{Cells: puzzle}})
	if err != nil {
		return err
	}
	log.Println("Solve:", response.GetResult().GetSolution())
	return nil
}

// checkMove asks whether a digit in a cell agrees with the puzzle's one solution.
func checkMove(ctx context.Context, client pb.SudokuServiceClient, cell int, digit string) error {
	verdict, err := client.Validate(ctx, &pb.ValidateRequest{
		Board:        &pb.Board{Cells: puzzle},
		Answer:       puzzle[:cell] + digit + puzzle[cell+1:],
		FindMistakes: true,
	})
	if err != nil {
		return err
	}
	log.Printf("Validate: %s in cell %d: on_track=%t, %d of %d blanks right",
		digit, cell, verdict.OnTrack, verdict.RightCells, verdict.BlankCells)
	return nil
}

func solveAll(ctx context.Context, client pb.SudokuServiceClient, boards []*pb.Board) error {
	stream, err := client.SolveBatch(ctx)
	if err != nil {
		return err
	}
	// Boards go out while results come in. A client that sent everything first would stall.
	go func() {
		defer stream.CloseSend()
		for len(boards) > 0 {
			count := boardsPerRequest
			if count > len(boards) {
				count = len(boards)
			}
			if stream.Send(&pb.SolveBatchRequest{Boards: boards[:count]}) != nil {
				return // Recv gives the reason.
			}
			boards = boards[count:]
		}
	}()
	for {
		response, err := stream.Recv()
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
		for _, result := range response.Results {
			if result.Solution == "" {
				fmt.Println("-", result.Outcome, result.Detail)
			} else {
				fmt.Println(result.Solution, result.Outcome)
			}
		}
	}
}

// readBoards takes one board from each line. A # starts a comment.
func readBoards(path string) ([]*pb.Board, error) {
	text, err := os.ReadFile(path)
	var boards []*pb.Board
	for _, line := range strings.Split(string(text), "\n") {
		cells, _, _ := strings.Cut(line, "#")
		if cells = strings.TrimSpace(cells); cells != "" {
			boards = append(boards, &pb.Board{Cells: cells})
		}
	}
	return boards, err
}

func run(path, server string) error {
	boards, err := readBoards(path)
	if err != nil {
		return err
	}
	connection, err := grpc.Dial(server, grpc.WithInsecure())
	if err != nil {
		return err
	}
	defer connection.Close()
	client := pb.NewSudokuServiceClient(connection)
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()

	if err := solve(ctx, client); err != nil {
		return err
	}
	for _, digit := range []string{"4", "1"} {
		if err := checkMove(ctx, client, 2, digit); err != nil {
			return err
		}
	}
	return solveAll(ctx, client, boards)
}

func main() {
	log.SetFlags(0)
	server := "127.0.0.1:50051"
	if len(os.Args) == 3 {
		server = os.Args[2]
	} else if len(os.Args) != 2 {
		log.Fatal("usage: client FILE [HOST:PORT]")
	}
	if err := run(os.Args[1], server); err != nil {
		log.Fatal(err)
	}
}
